package display

import (
	"image"
	"math"
	"math/rand/v2"
)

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
