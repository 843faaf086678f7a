package retina

import (
	"image"
	"math"
	"slices"
	"sync"

	"example.org/saccade/camera"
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

const maxBlocks = maxSize * maxSize / 4

type poolTap struct {
	block  int32
	weight float32
}

// pooling says which blocks of 2x2 pixels each cell averages.
type pooling struct {
	opts  Opts
	cells [][]poolTap
	// insets holds, for each row of blocks, how many at either end no cell reads.
	insets []int
	// owners gives each pixel's cell, or -1. Only a viewer needs it, but for every frame.
	owners func() []int32
}

// newPooling gives each cell a tent of weights that reaches its neighbours' centres,
// and keeps clear of a border of the window.
func newPooling(o Opts, margin int) pooling {
	const steps, faintest = 8, 0.03
	side := o.Size / 2
	b := pooling{opts: o, cells: make([][]poolTap, o.Cells()), insets: make([]int, side)}
	b.owners = sync.OnceValue(o.owners)
	for row := range b.insets {
		b.insets[row] = side / 2
	}
	weights := make([]float64, side*side)
	var touched []int
	for cell := range b.cells {
		var radii [2 * steps]float64
		for i := range radii {
			radii[i] = max(o.Radius(float64(cell/o.Azimuths)+(float64(i)+0.5)/steps-1), 0.01)
		}
		tent := func(i int) float64 { return steps - math.Abs(float64(i)+0.5-steps) }
		total, peak := 0.0, 0.0
		for j := range 2 * steps {
			ray := Polar(1, o.Angle(cell)+((float64(j)+0.5)/steps-1)*2*math.Pi/float64(o.Azimuths))
			for i, r := range radii {
				x, y := int(float64(side)+r*ray.X)/2, int(float64(side)+r*ray.Y)/2
				x, y = min(max(x, margin/2), side-margin/2-1), min(max(y, margin/2), side-margin/2-1)
				if weights[y*side+x] == 0 {
					touched = append(touched, y*side+x)
				}
				weights[y*side+x] += tent(i) * tent(j) * r
				peak = max(peak, weights[y*side+x])
			}
		}
		slices.Sort(touched)
		for _, at := range touched {
			if weights[at] > faintest*peak {
				b.cells[cell], total = append(b.cells[cell], poolTap{int32(at), float32(weights[at])}), total+weights[at]
				b.insets[at/side] = min(b.insets[at/side], at%side, side-1-at%side)
			}
			weights[at] = 0
		}
		for i := range b.cells[cell] {
			b.cells[cell][i].weight /= float32(4 * total)
		}
		touched = touched[:0]
	}
	return b
}

func (o Opts) owners() []int32 {
	n := o.Size
	owners := slices.Repeat([]int32{-1}, n*n)
	for i := range owners {
		if cell, ok := o.Cell(camera.Offset{X: float64(i%n-n/2) + 0.5, Y: float64(i/n-n/2) + 0.5}); ok {
			owners[i] = int32(cell)
		}
	}
	return owners
}

// paint draws a value for each cell, 0 as mid-grey.
func (b *pooling) paint(levels []float32) *image.Gray {
	n := b.opts.Size
	picture := image.NewGray(image.Rect(0, 0, n, n))
	for i, cell := range b.owners() {
		if picture.Pix[i] = 128; cell >= 0 {
			picture.Pix[i] = uint8(min(max(128+32*levels[cell], 0), 255))
		}
	}
	return picture
}
