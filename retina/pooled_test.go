package retina

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

type field func(x, y int) float64

func laplacian(f field) field {
	return func(x, y int) float64 { return 4*f(x, y) - f(x-1, y) - f(x+1, y) - f(x, y-1) - f(x, y+1) }
}

func binomial(f field) field {
	row := func(x, y int) float64 { return f(x-1, y) + 2*f(x, y) + f(x+1, y) }
	return func(x, y int) float64 { return row(x, y-1) + 2*row(x, y) + row(x, y+1) }
}

func TestBlocksMatchThePlainFormulas(t *testing.T) {
	display, _ := sample()
	rng, harsh := rand.New(rand.NewPCG(1, 2)), image.NewGray(display.Rect)
	for i := range harsh.Pix { // black and white, to strain the lanes
		harsh.Pix[i] = uint8(255 * rng.IntN(2))
	}
	for _, picture := range []*image.Gray{display, harsh} {
		pixel := func(x, y int) float64 { return float64(picture.GrayAt(x, y).Y) }
		sharp := laplacian(laplacian(pixel))
		soft := binomial(sharp)
		blocks := newMeasurer(128, make([]int, 64)).blocks(picture.Pix)
		for i, got := range blocks[:64*64] {
			if min(i%64, i/64, 63-i%64, 63-i/64) < margin/2 {
				continue
			}
			want := make([]float64, PooledChannels)
			for corner := range 4 {
				x, y := i%64*2+corner%2, i/64*2+corner/2
				slope := math.Abs(pixel(x+1, y)-pixel(x-1, y)) + math.Abs(pixel(x, y+1)-pixel(x, y-1))
				level := max(plateauLevels-math.Abs(pixel(x, y)-plateauCentre), 0)
				floats.Add(want, []float64{
					pixel(x, y), sharp(x, y) * sharp(x, y), soft(x, y) * soft(x, y), level * max(plateauSlope-slope, 0), level * soft(x, y),
				})
			}
			for channel, v := range got {
				if v != float32(want[channel]) {
					t.Fatalf("block %d, channel %d: %g, want %g", i, channel, v, want[channel])
				}
			}
		}
	}
}

func TestAThinStrokeShowsInItsOwnCell(t *testing.T) {
	cells := DefaultOpts.Cells()
	for _, cell := range []int{cells/3 + 7, cells/2 + 20, cells - 50} {
		picture := image.NewGray(image.Rect(0, 0, 128, 128))
		at := DefaultOpts.Offset(cell)
		for dy := -1; dy <= 1; dy++ {
			picture.Pix[(int(64+at.Y)+dy)*128+int(64+at.X)] = 200
		}
		values := byEncoder(DefaultOpts, picture)
		for channel := range 3 {
			strongest := DefaultOpts.Offset(floats.MaxIdx(values[channel*cells:][:cells]))
			if math.Hypot(strongest.X-at.X, strongest.Y-at.Y) > 2.5 {
				t.Errorf("channel %d sees a stroke at %v at %v", channel, at, strongest)
			}
		}
	}
}
