// Package fovea reads the sharp patch at the gaze, as a network's input.
package fovea

import (
	"errors"
	"fmt"
	"image"

	"example.org/saccade/camera"
)

// Opts describes a fovea.
type Opts struct {
	Size   int  `toml:"size"`   // width and height, in retina pixels
	Colour bool `toml:"colour"` // planes of Y, Cb and Cr instead of luma alone
	// A pixel's value is (p - Mean) / Deviation, for p from 0 to 1.
	Mean      float64 `toml:"mean"`
	Deviation float64 `toml:"deviation"`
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
	window *camera.Window
	levels [256]float32
}

// New returns a fovea.
func New(o Opts) (*Fovea, error) {
	if err := o.Check(); err != nil {
		return nil, fmt.Errorf("fovea: %w", err)
	}
	f := &Fovea{window: camera.NewWindow(o.Size, o.Colour)}
	for i := range f.levels {
		f.levels[i] = float32((float64(i)/255 - o.Mean) / o.Deviation)
	}
	return f, nil
}

// Read writes the patch at g into values, shaped as Opts.Shape, without allocating.
func (f *Fovea) Read(values []float32, frame *camera.Frame, g camera.Gaze) {
	f.window.Read(frame, g)
	for _, plane := range f.window.Planes {
		for i, p := range plane {
			values[i] = f.levels[p]
		}
		values = values[len(plane):]
	}
}

// Image returns the patch last read. It is valid until the next Read.
func (f *Fovea) Image() image.Image { return f.window.Image() }
