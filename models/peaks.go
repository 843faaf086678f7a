package models

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/retina"
)

// MaxPeaks is the most peaks that a glimpse has of one target. Of any number of
// targets it has up to four times as many.
const MaxPeaks = 16

// Peak is a place where Where suspects a target.
type Peak struct {
	Offset camera.Offset
	Zoom   float64 // how many octaves too tall the target is for this gaze
	Odds   float64 // against there being no target: in view, or for Targets, there
}

// peakFinder gathers the motor cells that point at the same place.
type peakFinder struct {
	manifest         *Manifest
	centres, outward []camera.Offset // of each cell
	votes            []Peak          // each cell's, while it is in no peak
	peaks            []Peak
}

func newPeakFinder(m *Manifest) *peakFinder {
	p := &peakFinder{manifest: m, votes: make([]Peak, 0, m.Motor.Cells()), peaks: make([]Peak, 0, MaxPeaks)}
	if m.Where.Meaning == Targets {
		p.peaks = make([]Peak, 0, 4*MaxPeaks)
	}
	for cell := range m.Motor.Cells() {
		p.centres, p.outward = append(p.centres, m.Motor.Offset(cell)), append(p.outward, retina.Polar(1, m.Motor.Angle(cell)))
	}
	return p
}

// find returns the peaks in Where's output, about the strongest first, and fills
// chances with each cell's probability.
func (p *peakFinder) find(chances []float64, output []float32) []Peak {
	const (
		maxLogOdds = 200  // keeps sums of odds finite
		negligible = 2e-4 // of a cell's chance among several targets
		surest     = 0.99 // cells' chances are summed, which is too rough to say more
	)
	n, where := len(p.centres), p.manifest.Where
	p.votes = p.votes[:0]
	for i, centre := range p.centres {
		chances[i] = math.Exp(float64(min(max(output[i], -maxLogOdds), maxLogOdds)))
		out, along, axis := float64(output[n+i])*where.OffsetUnit, float64(output[2*n+i])*where.OffsetUnit, p.outward[i]
		vote := Peak{Offset: camera.Offset{X: centre.X + out*axis.X + along*axis.Y, Y: centre.Y + out*axis.Y - along*axis.X}, Odds: chances[i]}
		if where.Meaning == Targets {
			if chances[i] /= 1 + chances[i]; chances[i] < negligible {
				continue
			}
			vote.Zoom, vote.Odds = bounded(float64(output[3*n+i])*where.ZoomUnit), chances[i]
		}
		p.votes = append(p.votes, vote)
	}
	for p.peaks = p.peaks[:0]; len(p.peaks) < cap(p.peaks) && len(p.votes) > 0; {
		p.peaks = append(p.peaks, p.gather())
	}
	if where.Meaning == Location {
		floats.Scale(1/(1+floats.Sum(chances)), chances)
		return p.peaks
	}
	for i := range p.peaks {
		chance := min(p.peaks[i].Odds, surest)
		if p.manifest.What.Classifier {
			chance = min(p.peaks[i].Odds, 1-1e-6)
		}
		p.peaks[i].Odds = chance / (1 - chance)
	}
	return p.peaks
}

// gather takes out the strongest vote and those within What's reach of it, and
// returns their mean.
func (p *peakFinder) gather() Peak {
	top := p.votes[0]
	for _, vote := range p.votes {
		if vote.Odds > top.Odds {
			top = vote
		}
	}
	var sum Peak
	reach, rest := p.manifest.What.Reach*math.Exp2(top.Zoom), p.votes[:0]
	for _, v := range p.votes {
		if dx, dy := v.Offset.X-top.Offset.X, v.Offset.Y-top.Offset.Y; dx*dx+dy*dy > reach*reach {
			rest = append(rest, v)
			continue
		}
		sum = Peak{camera.Offset{X: sum.Offset.X + v.Offset.X*v.Odds, Y: sum.Offset.Y + v.Offset.Y*v.Odds}, sum.Zoom + v.Zoom*v.Odds, sum.Odds + v.Odds}
	}
	p.votes = rest
	mean := Peak{camera.Offset{X: sum.Offset.X / sum.Odds, Y: sum.Offset.Y / sum.Odds}, sum.Zoom / sum.Odds, sum.Odds}
	if p.manifest.What.Classifier { // its cells do not share a target
		mean.Odds = top.Odds
	}
	return mean
}
