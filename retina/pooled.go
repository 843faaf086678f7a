package retina

import (
	"image"
	"math"
	"slices"

	"example.org/saccade/internal/numeric"
)

// The channels of a Pooled retina. All but the first are non-linear in the pixels,
// which keeps a thin stroke visible in a cell many times its width.
const (
	brightness = iota
	// The root mean square of the bi-Laplacian.
	sharpEdges
	// The same of the bi-Laplacian smoothed by a 3x3 binomial: a band round 0.3
	// cycles per pixel, which blur leaves and noise does not swamp.
	softEdges
	// Pixels that are a little brighter than mid-grey, and flat.
	plateaus
	// The smoothed bi-Laplacian, with its sign, at pixels of that brightness.
	ridges

	// PooledChannels is how many there are: brightness, sharp edges, soft edges,
	// plateaus and ridges.
	PooledChannels
)

// margin is the window's border in which the filters have no value, in whole blocks of pixels.
const margin = 4

// block is each channel's sum over 2x2 pixels.
type block [PooledChannels]float32

type pooledBank struct{ pooling }

func (b *pooledBank) encoder() func([]float32, []byte) {
	measure := newMeasurer(b.opts.Size, b.insets)
	return func(values []float32, luma []byte) {
		blocks := measure.blocks(luma)
		for cell, taps := range b.cells {
			light, sharp, soft, plateau, ridge := pool(taps, blocks)
			// Scaled so that each is near 0, give or take 1, in the paper's clutter.
			scaled := block{
				brightness: (light - 128) * (1.0 / 32),
				sharpEdges: sqrt(sharp)*(1.0/48) - 1,
				softEdges:  sqrt(soft)*(1.0/(16*6)) - 2,
				plateaus:   plateau*(5.0/(plateauLevels*plateauSlope)) - 0.5,
				ridges:     ridge*(1.0/(16*4*plateauLevels)) - 0.3,
			}
			for channel, v := range scaled[:b.opts.Channels] {
				values[channel*len(b.cells)+cell] = v
			}
		}
	}
}

func pool(taps []poolTap, blocks *[maxBlocks]block) (light, sharp, soft, plateau, ridge float32) {
	for _, t := range taps {
		v := &blocks[t.block&(maxBlocks-1)]
		light, sharp, soft = light+t.weight*v[brightness], sharp+t.weight*v[sharpEdges], soft+t.weight*v[softEdges]
		plateau, ridge = plateau+t.weight*v[plateaus], ridge+t.weight*v[ridges]
	}
	return light, sharp, soft, plateau, ridge
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// reconstruct paints each cell with its brightness, lightened where it has more
// soft edges than most.
func (b *pooledBank) reconstruct(values []float32) *image.Gray {
	cells := len(b.cells)
	levels := slices.Clone(values[:cells])
	if b.opts.Channels > softEdges {
		edges := values[softEdges*cells:][:cells]
		median := numeric.Median(edges)
		for cell, v := range edges {
			levels[cell] += (v - median) / 2
		}
	}
	return b.paint(levels)
}
