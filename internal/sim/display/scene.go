// Package display makes the paper's stimulus: a handwritten digit in clutter,
// behind a round mask.
package display

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/internal/sim/mnist"
)

const (
	// Size is the display's width and height.
	Size = 128
	// MaxEccentricity is as far from the centre as a digit's box stays in the display.
	MaxEccentricity = (Size - mnist.Side) / 2
)

// Bounds is the whole display.
var Bounds = image.Rect(0, 0, Size, Size)

// Target is a digit in a display.
type Target struct {
	mnist.Digit
	Centre   image.Point
	Contrast float64
}

// Place returns the centre of a digit at the given eccentricity and azimuth.
func Place(eccentricity, azimuth float64) image.Point {
	sin, cos := math.Sincos(azimuth)
	return image.Pt(Size/2+int(eccentricity*sin), Size/2+int(eccentricity*cos))
}

func (t Target) box() image.Rectangle {
	return image.Rect(-mnist.Side/2, -mnist.Side/2, mnist.Side/2, mnist.Side/2).Add(t.Centre)
}

// Scene is everything that decides a display's pixels.
type Scene struct {
	Background Background
	Targets    []Target
	Lens       Lens
}

// Painter renders scenes. It belongs to one goroutine; the zero value is ready.
type Painter struct {
	canvas, blurred [Size * Size]float32
}

// Paint renders the given area of s into dst, a Size x Size picture. The pixels
// do not depend on the area, so training can pay for only those that it reads.
func (p *Painter) Paint(dst *image.Gray, area image.Rectangle, s *Scene) {
	area = area.Intersect(Bounds)
	kernel := s.Lens.kernel()
	padded := area.Inset(-len(kernel) / 2).Intersect(Bounds)
	low, high := p.compose(padded, s)
	gain := 1 / max(high-low, 1e-6)
	if high == low { // no clutter and no digit
		low, gain = 0, 1
	}
	for y := padded.Min.Y; y < padded.Max.Y; y++ {
		row := p.canvas[y*Size:][:Size]
		for x := padded.Min.X; x < padded.Max.X; x++ {
			// Both axes run from -1 to 1, here in units of 1/127.
			if u, v := 2*x-(Size-1), 2*y-(Size-1); u*u+v*v < (Size-1)*(Size-1) {
				row[x] = (row[x] - low) * gain
			} else {
				row[x] = 0.5
			}
		}
	}
	if kernel != nil {
		p.blur(area, padded, kernel)
	}
	noise := float32(s.Lens.Noise)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			v := p.canvas[y*Size+x]
			if noise > 0 {
				v += noise * s.Lens.Grain[y*Size+x]
			}
			dst.Pix[y*dst.Stride+x] = uint8(min(max(int32(v*255+0.5), 0), 255))
		}
	}
}

// compose lays the digits on the clutter, in at least the given area, and
// returns the extremes of the whole display.
func (p *Painter) compose(area image.Rectangle, s *Scene) (low, high float32) {
	low, high = s.Background.low, s.Background.high
	covered := slices.ContainsFunc(s.Targets, func(t Target) bool { return image.Pt(s.Background.darkest()).In(t.box()) })
	if covered { // ink may have raised the lowest pixel
		area = Bounds
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		s.Background.row(p.canvas[y*Size:][area.Min.X:area.Max.X], area.Min.X, y)
	}
	for _, t := range s.Targets {
		high = max(high, float32(0.5+t.Contrast/2))
		peak, box := float32(slices.Max(t.Ink[:])), t.box()
		part := box.Intersect(area)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for x := part.Min.X; x < part.Max.X; x++ {
				if ink := float32(t.Ink[(y-box.Min.Y)*mnist.Side+x-box.Min.X]) / peak; ink > 0.5 {
					p.canvas[y*Size+x] = max(p.canvas[y*Size+x], 0.5+float32(t.Contrast)*(ink-0.5))
				}
			}
		}
	}
	if covered {
		low = slices.Min(p.canvas[:])
	}
	return low, high
}

// Lens is what a camera adds to the display. The zero value adds nothing.
type Lens struct {
	Blur  float64   // a Gaussian's standard deviation, in pixels
	Noise float64   // standard deviation, where white is 1
	Grain []float32 // at least Size x Size standard normal values
}

// StandardLens returns the lens of the "through a lens" figures, with fresh noise.
func StandardLens(rng *rand.Rand) Lens {
	return Lens{Blur: 0.8, Noise: 0.02, Grain: Grain(rng, Size*Size)}
}

// Grain returns n standard normal values.
func Grain(rng *rand.Rand, n int) []float32 {
	grain := make([]float32, n)
	for i := range grain {
		grain[i] = float32(rng.NormFloat64())
	}
	return grain
}

// kernel has seven taps, which is three deviations of a blur up to 1 px and
// nearly so a little beyond. It is nil without blur.
func (l Lens) kernel() []float32 {
	if l.Blur == 0 {
		return nil
	}
	kernel, sum := make([]float32, 7), float32(0)
	for i := range kernel {
		away := float64(i-3) / l.Blur
		kernel[i] = float32(math.Exp(-0.5 * away * away))
		sum += kernel[i]
	}
	for i := range kernel {
		kernel[i] /= sum
	}
	return kernel
}

// blur filters area of the canvas, reading padded. Beyond the display is grey.
func (p *Painter) blur(area, padded image.Rectangle, kernel []float32) {
	k0, k1, k2, k3 := kernel[3], kernel[2], kernel[1], kernel[0]
	// Each pass writes its result transposed, so the second restores the first.
	pass := func(dst, src *[Size * Size]float32, lineFrom, lineTo, from, to int) {
		line := [Size + 6]float32{0.5, 0.5, 0.5, Size + 3: 0.5, 0.5, 0.5}
		for y := lineFrom; y < lineTo; y++ {
			copy(line[3:Size+3], src[y*Size:])
			for x := from; x < to; x++ {
				v := (*[7]float32)(line[x:])
				dst[x*Size+y] = k0*v[3] + k1*(v[2]+v[4]) + k2*(v[1]+v[5]) + k3*(v[0]+v[6])
			}
		}
	}
	pass(&p.blurred, &p.canvas, padded.Min.Y, padded.Max.Y, area.Min.X, area.Max.X)
	pass(&p.canvas, &p.blurred, area.Min.X, area.Max.X, area.Min.Y, area.Max.Y)
}
