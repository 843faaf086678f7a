package models

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/retina"
)

// MaxPeaks is the most peaks that a glimpse has.
const MaxPeaks = 16

// Peak is a place where Where suspects the target.
type Peak struct {
	Offset camera.Offset
	Odds   float64 // against there being no target in view
}

// peakFinder gathers the motor cells that point at the same place.
type peakFinder struct {
	centres, outward []camera.Offset // of each cell
	unit, radius     float64
	votes            []camera.Offset // where each cell places the target
	odds             []float64
	peaks            []Peak
}

func newPeakFinder(m *Manifest) *peakFinder {
	cells := m.Motor.Cells()
	p := &peakFinder{
		unit: m.Where.OffsetUnit, radius: m.What.Reach,
		votes: make([]camera.Offset, cells), odds: make([]float64, cells), peaks: make([]Peak, 0, MaxPeaks),
	}
	for cell := range cells {
		p.centres, p.outward = append(p.centres, m.Motor.Offset(cell)), append(p.outward, retina.Polar(1, m.Motor.Angle(cell)))
	}
	return p
}

// find returns the peaks in a Location output, strongest first, and fills
// chances with each cell's probability.
func (p *peakFinder) find(chances []float64, output []float32) []Peak {
	const maxLogOdds = 200 // keeps sums of odds finite
	n := len(p.centres)
	for i, centre := range p.centres {
		out, along, axis := float64(output[n+i])*p.unit, float64(output[2*n+i])*p.unit, p.outward[i]
		p.odds[i] = math.Exp(float64(min(max(output[i], -maxLogOdds), maxLogOdds)))
		p.votes[i] = camera.Offset{X: centre.X + out*axis.X + along*axis.Y, Y: centre.Y + out*axis.Y - along*axis.X}
	}
	floats.ScaleTo(chances, 1/(1+floats.Sum(p.odds)), p.odds)

	p.peaks = p.peaks[:0]
	for top := floats.MaxIdx(p.odds); len(p.peaks) < MaxPeaks && p.odds[top] > 0; {
		at, next := p.votes[top], top
		peak := Peak{camera.Offset{X: at.X * p.odds[top], Y: at.Y * p.odds[top]}, p.odds[top]}
		p.odds[top] = 0
		for i, odds := range p.odds {
			vote := p.votes[i]
			if dx, dy := vote.X-at.X, vote.Y-at.Y; dx*dx+dy*dy <= p.radius*p.radius {
				peak = Peak{camera.Offset{X: peak.Offset.X + vote.X*odds, Y: peak.Offset.Y + vote.Y*odds}, peak.Odds + odds}
				p.odds[i] = 0
			} else if odds > p.odds[next] {
				next = i
			}
		}
		peak.Offset = camera.Offset{X: peak.Offset.X / peak.Odds, Y: peak.Offset.Y / peak.Odds}
		p.peaks, top = append(p.peaks, peak), next
	}
	return p.peaks
}
