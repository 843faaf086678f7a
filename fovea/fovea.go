// Package fovea reads the sharp patch at the gaze, as a network's input.
package fovea

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"

	"example.org/saccade/camera"
)

// Opts describes a fovea.
type Opts struct {
	Size   int  `toml:"size"`   // width and height, in retina pixels
	Colour bool `toml:"colour"` // planes of Y, Cb and Cr instead of luma alone
	// RGB makes a colour fovea's planes red, green and blue.
	RGB bool `toml:"rgb,omitempty"`
	// Span, unless 0, is the width in retina pixels, which Size then only samples.
	Span float64 `toml:"span,omitempty"`
	// A pixel's value is (p - Mean) / Deviation, for p from 0 to 1.
	Mean      float64 `toml:"mean"`
	Deviation float64 `toml:"deviation"`
	// Adaptive makes it (p - m) / (d + Deviation) instead, where m and d are the
	// mean and deviation of the patch's luma, so that the lighting does not matter.
	Adaptive bool `toml:"adaptive,omitempty"`
	Taps     int  `toml:"taps,omitempty"` // as in camera.Window
}

// DefaultOpts is the paper's fovea, scaled so that its clutter has a deviation near 1.
var DefaultOpts = Opts{Size: 28, Mean: 0.5, Deviation: 0.125}

// Check reports the first setting that is out of range.
func (o Opts) Check() error {
	switch {
	case o.Size < 4 || o.Size > 512:
		return errors.New("size must be from 4 to 512")
	case o.Span != 0 && !(o.Span >= 4 && o.Span <= 512):
		return errors.New("span must be from 4 to 512")
	case o.RGB && (!o.Colour || o.Adaptive):
		return errors.New("rgb needs colour, and cannot be adaptive")
	case !(o.Mean >= 0 && o.Mean <= 1 && o.Deviation > 0 && o.Deviation <= 255):
		return errors.New("mean must be from 0 to 1, and deviation above 0")
	case o.Taps < 0 || o.Taps > camera.MaxTaps:
		return fmt.Errorf("taps must be from 0 to %d", camera.MaxTaps)
	}
	return nil
}

// Shape returns the values' layout as channels, rows and columns.
func (o Opts) Shape() (channels, rows, columns int) {
	if o.Colour {
		return 3, o.Size, o.Size
	}
	return 1, o.Size, o.Size
}

// Fovea reads patches. It belongs to one goroutine.
type Fovea struct {
	opts   Opts
	window *camera.Window
}

// New returns a fovea.
func New(o Opts) (*Fovea, error) {
	if err := o.Check(); err != nil {
		return nil, fmt.Errorf("fovea: %w", err)
	}
	f := &Fovea{o, camera.NewWindow(o.Size, o.Colour)}
	f.window.Taps = o.Taps
	return f, nil
}

// Read writes the patch at g into values, shaped as Opts.Shape, without allocating.
func (f *Fovea) Read(values []float32, frame *camera.Frame, g camera.Gaze) {
	if f.opts.Span != 0 {
		g.Scale *= f.opts.Span / float64(f.opts.Size)
	}
	f.window.Read(frame, g)
	mean, deviation := 255*f.opts.Mean, 255*f.opts.Deviation
	if f.opts.RGB {
		f.readRGB(values, float32(mean), float32(1/deviation))
		return
	}
	for k, plane := range f.window.Planes {
		if f.opts.Adaptive && k == 0 {
			var m moments
			m.add(plane)
			mean, deviation = m.mean(), deviation+m.deviation()
		} else if f.opts.Adaptive {
			mean = 128 // no colour
		}
		offset, gain := float32(mean), float32(1/deviation)
		for i, p := range plane {
			values[i] = (float32(p) - offset) * gain
		}
		values = values[len(plane):]
	}
}

func (f *Fovea) readRGB(values []float32, offset, gain float32) {
	planes := f.window.Planes
	for i, luma := range planes[0] {
		r, g, b := color.YCbCrToRGB(luma, planes[1][i], planes[2][i])
		for k, p := range [3]uint8{r, g, b} {
			values[k*len(planes[0])+i] = (float32(p) - offset) * gain
		}
	}
}

// Image returns the patch last read. It is valid until the next Read.
func (f *Fovea) Image() image.Image { return f.window.Image() }

// Clearance says how far a centred target of some height stands clear of its
// surroundings in the patch last read: the logarithm of the deviation within its
// box over that in a thin frame round it, from 0 to 2. A mark on a card is clear, and
// a letter in a word or a shape in a texture is not.
func (f *Fovea) Clearance(height float64) float64 {
	const noise, clearest = 2, 2 // grey levels
	size := f.opts.Size
	box := func(half float64) (m moments) {
		from := max(size/2-int(math.Round(half*height)), 0)
		for y := from; y < size-from; y++ {
			m.add(f.window.Planes[0][y*size:][from : size-from])
		}
		return m
	}
	inner, outer := box(0.55), box(0.67)
	frame := moments{outer.count - inner.count, outer.sum - inner.sum, outer.squares - inner.squares}
	return min(max(math.Log((inner.deviation()+1)/(frame.deviation()+noise)), 0), clearest)
}

type moments struct{ count, sum, squares int }

func (m *moments) add(pixels []byte) {
	sum, squares := 0, 0
	for _, p := range pixels {
		sum, squares = sum+int(p), squares+int(p)*int(p)
	}
	*m = moments{m.count + len(pixels), m.sum + sum, m.squares + squares}
}

func (m moments) mean() float64 { return float64(m.sum) / float64(max(m.count, 1)) }

func (m moments) deviation() float64 {
	return math.Sqrt(max(float64(m.squares)/float64(max(m.count, 1))-m.mean()*m.mean(), 0))
}
