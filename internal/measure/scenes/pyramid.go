package scenes

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// stride is that of the digits recipe's What.
const stride = 4

// Pyramid is the baseline that a search has to beat: a pack's What slid over every place of
// an octave pyramid. It scans pictures of one size, and belongs to one goroutine.
type Pyramid struct {
	eye    *models.Eye
	levels []level
}

type level struct {
	scale float64
	size  image.Point // of the picture at this scale, without the margin
	// The network's input has a margin, so that targets at the edge are read too.
	padded image.Point
	what   *models.Network
}

func (l *level) Shape() (channels, rows, columns int) { return 1, l.padded.Y, l.padded.X }

func (l *level) places(fovea int) image.Point {
	return l.padded.Sub(image.Pt(fovea, fovea)).Div(stride).Add(image.Pt(1, 1))
}

// NewPyramid returns a pyramid for the sizes that the pack's own search covers.
func NewPyramid(pack *models.Pack, size image.Point) (*Pyramid, error) {
	eye, err := pack.Open(onnxrt.Open)
	if err != nil {
		return nil, err
	}
	m, p := eye.Manifest(), &Pyramid{eye: eye}
	file, _ := pack.Networks()
	for least := m.Decision.Scan.Smallest; least < float64(size.Y); least *= 2 {
		l := level{scale: least * math.Sqrt2 / m.TargetHeight}
		l.size = image.Pt(int(float64(size.X)/l.scale), int(float64(size.Y)/l.scale))
		l.padded = l.size.Add(image.Pt(2*margin(m)+stride-1, 2*margin(m)+stride-1)).Div(stride).Mul(stride)
		places := l.places(m.Fovea.Size)
		if l.what, err = m.What.Open(onnxrt.Open, file, &l, places.X*places.Y*m.WhatLen()); err != nil {
			return nil, errors.Join(err, p.Close())
		}
		p.levels = append(p.levels, l)
	}
	return p, nil
}

func margin(m *models.Manifest) int { return m.Fovea.Size/2 - int(m.TargetHeight/3) }

// RunNetworks is the part of a scan that is timed. Building the pyramid is left
// out, in the baseline's favour.
func (p *Pyramid) RunNetworks() (err error) {
	for _, l := range p.levels {
		err = errors.Join(err, l.what.Session.Run())
	}
	return err
}

// Scan returns the label and place of the likeliest target, with no threshold.
// A shared pass can only approximate each fovea's own normalisation, so the best
// few places are read again singly.
func (p *Pyramid) Scan(picture *image.Gray) (label string, at camera.Gaze, err error) {
	const shortlist, corrections = 12, 2
	m := p.eye.Manifest()
	for i := range p.levels {
		p.levels[i].fill(m, picture)
	}
	if err := p.RunNetworks(); err != nil {
		return "", at, err
	}
	frame, best := camera.FromGray(picture), math.Inf(-1)
	for _, c := range p.candidates()[:shortlist] {
		var g *models.Glimpse
		for range 1 + corrections {
			if g, err = p.eye.Fixate(&frame, c.at); err != nil {
				return "", at, err
			}
			c.at = g.Target()
		}
		if g.Presence > best {
			best, at, label = g.Presence, c.at, m.Labels[slices.Index(g.Labels, slices.Max(g.Labels))]
		}
	}
	return label, at, nil
}

// fill normalises each pixel by the fovea-sized box round it.
func (l *level) fill(m *models.Manifest, picture *image.Gray) {
	small, w, h := opencv.Resize(picture, l.size), l.padded.X, l.padded.Y
	sums := make([][2]float64, (w+1)*(h+1)) // integral pictures of p and of its square
	for i := range l.what.Input {
		x, y, v := i%w, i/w, 128.0
		if at := image.Pt(x-margin(m), y-margin(m)); at.In(small.Rect) {
			v = float64(small.GrayAt(at.X, at.Y).Y)
		}
		l.what.Input[i] = float32(v)
		for k, term := range [2]float64{v, v * v} {
			sums[(y+1)*(w+1)+x+1][k] = term + sums[y*(w+1)+x+1][k] + sums[(y+1)*(w+1)+x][k] - sums[y*(w+1)+x][k]
		}
	}
	for i, v := range l.what.Input {
		box := image.Rect(i%w, i/w, i%w, i/w).Inset(-m.Fovea.Size / 2).Intersect(image.Rect(0, 0, w, h))
		meanOf := func(k int) float64 {
			top, bottom := box.Min.Y*(w+1), box.Max.Y*(w+1)
			return (sums[bottom+box.Max.X][k] - sums[bottom+box.Min.X][k] - sums[top+box.Max.X][k] + sums[top+box.Min.X][k]) / float64(box.Dx()*box.Dy())
		}
		mean := meanOf(0)
		l.what.Input[i] = float32((float64(v) - mean) / (math.Sqrt(max(meanOf(1)-mean*mean, 0)) + 255*m.Fovea.Deviation))
	}
}

type candidate struct {
	at      camera.Gaze
	logOdds float32
}

// candidates returns every place of every level, the likeliest first.
func (p *Pyramid) candidates() (all []candidate) {
	m := p.eye.Manifest()
	for _, l := range p.levels {
		places := l.places(m.Fovea.Size)
		n, first := places.X*places.Y, float64(m.Fovea.Size/2-margin(m))
		for i := range n {
			top := l.what.Output[i]
			for label := range m.Labels {
				top = max(top, l.what.Output[label*n+i])
			}
			at := camera.Gaze{X: (first + float64(i%places.X*stride)) * l.scale, Y: (first + float64(i/places.X*stride)) * l.scale, Scale: l.scale}
			all = append(all, candidate{at, top - l.what.Output[len(m.Labels)*n+i]})
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Compare(b.logOdds, a.logOdds) })
	return all
}

// Close frees the networks.
func (p *Pyramid) Close() error {
	err := p.eye.Close()
	for _, l := range p.levels {
		err = errors.Join(err, l.what.Close())
	}
	return err
}
