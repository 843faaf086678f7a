// Package fovea reads the sharp patch at the gaze, as a network's input.
package fovea

import (
	"errors"
	"fmt"
	"image"
	"math"

	"example.org/saccade/camera"
)

// Opts describes a fovea.
type Opts struct {
	Size   int  `toml:"size"`   // width and height, in retina pixels
	Colour bool `toml:"colour"` // planes of Y, Cb and Cr instead of luma alone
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
	f.window.Read(frame, g)
	mean, deviation := 255*f.opts.Mean, 255*f.opts.Deviation
	for k, plane := range f.window.Planes {
		if f.opts.Adaptive && k == 0 {
			m, d := moments(plane)
			mean, deviation = m, deviation+d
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

// Image returns the patch last read. It is valid until the next Read.
func (f *Fovea) Image() image.Image { return f.window.Image() }

func moments(plane []byte) (mean, deviation float64) {
	sum, squares := 0, 0
	for _, p := range plane {
		sum, squares = sum+int(p), squares+int(p)*int(p)
	}
	n := float64(len(plane))
	mean = float64(sum) / n
	return mean, math.Sqrt(max(float64(squares)/n-mean*mean, 0))
}
