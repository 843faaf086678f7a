// Package retina reduces the view round a gaze to a few thousand values on a
// log-polar grid: fine near the centre, coarse in the periphery.
package retina

import (
	"errors"
	"fmt"
	"image"
	"math"

	"example.org/saccade/camera"
)

// Kind names what a retina computes in each cell.
type Kind string

const (
	// LogGabor is the paper's bank of linear filters. Values are ordered by
	// ring, azimuth, orientation and phase.
	LogGabor Kind = "log-gabor"
	// Pooled averages local brightness and texture, measured at full resolution.
	// Values are ordered by channel, ring and azimuth.
	Pooled Kind = "pooled"
	// Contours describes the edges in each cell whatever the lighting, and relative
	// to the cell's own azimuth. Values are ordered as Pooled's.
	Contours Kind = "contours"
)

const maxSize = 256

// Opts describes a retina.
type Opts struct {
	Kind Kind `toml:"kind"`
	Size int  `toml:"size"` // the side of the window that it reads
	Grid
	Orientations int `toml:"orientations,omitempty"` // for LogGabor, each in two phases
	Channels     int `toml:"channels,omitempty"`     // for Pooled, the first so many of PooledChannels
	Taps         int `toml:"taps,omitempty"`         // as in camera.Window
	// Colour adds each cell's mean Cb and Cr to the channels of Contours.
	Colour bool `toml:"colour,omitempty"`
}

// PaperOpts is the retina of Daucé and Perrinet: 10 rings from 2.3 to 51.3 px, 24
// azimuths, 6 orientations and 2 phases.
var PaperOpts = Opts{
	Kind: LogGabor, Size: 128, Orientations: 6,
	Rings: 10, Azimuths: 24, Outer: 64 * math.Sqrt2 * 0.8 / 1.41, Growth: 1.41, Staggered: true,
}

// DefaultOpts is a pooled retina with fewer values than the paper's, 2600: 13
// rings from 3 to 54 px, 40 azimuths and 5 channels.
var DefaultOpts = Opts{
	Kind: Pooled, Size: 128, Channels: PooledChannels,
	Rings: 13, Azimuths: 40, Outer: 54, Growth: 1.081, Knee: 30,
}

// SceneOpts is the retina for photographs: 15 rings from 3 to 66 px and 64 azimuths.
var SceneOpts = Opts{
	Kind: Contours, Size: 144, Taps: 2,
	Rings: 15, Azimuths: 64, Outer: 66, Growth: 1.0666, Knee: 40,
}

// Check reports the first setting that is out of range.
func (o Opts) Check() error {
	switch {
	case o.Kind != LogGabor && o.Kind != Pooled && o.Kind != Contours:
		return fmt.Errorf("kind %q must be %q, %q or %q", o.Kind, LogGabor, Pooled, Contours)
	case o.Kind == Contours && (o.Size < 32 || o.Size > maxSize || o.Size%4 != 0):
		return fmt.Errorf("size must be a multiple of 4 from 32 to %d", maxSize)
	case o.Kind != Contours && (o.Size < 32 || o.Size > maxSize || o.Size&(o.Size-1) != 0):
		return fmt.Errorf("size must be a power of two from 32 to %d", maxSize)
	case o.Colour && o.Kind != Contours:
		return fmt.Errorf("colour needs kind %q", Contours)
	case o.Taps < 0 || o.Taps > camera.MaxTaps:
		return fmt.Errorf("taps must be from 0 to %d", camera.MaxTaps)
	case !(o.Outer < float64(o.Size)/2):
		return errors.New("outer must be less than half of size")
	case o.Kind == LogGabor && (o.Orientations < 1 || o.Orientations > 16):
		return errors.New("orientations must be from 1 to 16")
	case o.Kind == Pooled && (o.Channels < 1 || o.Channels > PooledChannels):
		return fmt.Errorf("channels must be from 1 to %d", PooledChannels)
	}
	return o.Grid.Check()
}

// Shape returns the values' layout as channels, rows and columns.
func (o Opts) Shape() (channels, rows, columns int) {
	switch o.Kind {
	case LogGabor:
		return o.Cells() * o.Orientations * 2, 1, 1
	case Contours:
		if o.Colour {
			return contourChannels + 2, o.Rings, o.Azimuths
		}
		return contourChannels, o.Rings, o.Azimuths
	default:
		return o.Channels, o.Rings, o.Azimuths
	}
}

// Len returns the number of values.
func (o Opts) Len() int {
	channels, rows, columns := o.Shape()
	return channels * rows * columns
}

// bank is the tables of one kind of retina.
type bank interface {
	// encoder returns a function, with its own working memory, from a window's
	// luma to the values.
	encoder() func(values []float32, luma []byte)
	reconstruct(values []float32) *image.Gray
}

// Retina holds the tables of one geometry. It is immutable.
type Retina struct {
	opts Opts
	bank bank
}

// New builds a retina.
func New(o Opts) (*Retina, error) {
	if err := o.Check(); err != nil {
		return nil, fmt.Errorf("retina: %w", err)
	}
	switch o.Kind {
	case LogGabor:
		return &Retina{o, newGaborBank(o)}, nil
	case Contours:
		return &Retina{o, newContourBank(o)}, nil
	default:
		return &Retina{o, &pooledBank{newPooling(o, margin)}}, nil
	}
}

// Reconstruct draws what the values keep of the view.
func (r *Retina) Reconstruct(values []float32) *image.Gray { return r.bank.reconstruct(values) }

// Encoder applies a retina to frames. It belongs to one goroutine.
type Encoder struct {
	window *camera.Window
	encode func(values []float32, luma []byte)
	tint   *tint // nil without Colour
}

// NewEncoder returns an encoder that shares r's tables.
func (r *Retina) NewEncoder() *Encoder {
	window := camera.NewWindow(r.opts.Size, false)
	window.Taps = r.opts.Taps
	e := &Encoder{window: window, encode: r.bank.encoder()}
	if bank, ok := r.bank.(*contourBank); ok && r.opts.Colour {
		e.tint = newTint(&bank.pooling)
	}
	return e
}

// Encode writes the view at g into values, of length Opts.Len, without allocating.
func (e *Encoder) Encode(values []float32, f *camera.Frame, g camera.Gaze) {
	e.window.Read(f, g)
	e.encode(values, e.window.Planes[0])
	if e.tint != nil {
		e.tint.encode(values, f, g)
	}
}
