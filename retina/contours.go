package retina

import (
	"image"
	"math"

	"example.org/saccade/camera"
)

// The channels of a Contours retina. All but the first two are ratios to the
// cell's own edge energy, so a faint pencil line reads as a marker's does.
const (
	contourLight  = iota // brightness, standardised over the window
	contourEnergy        // the logarithm of the mean squared gradient
	// The mean gradient, outwards and along the azimuth. A step has one, a line none.
	contourStepOut
	contourStepAlong
	// How far the edges share one orientation, as the cosine and sine of twice its
	// angle to the radius. A ruled line's do, a digit's do not.
	contourGrainCos
	contourGrainSin
	contourFineness // the logarithm of the Laplacian's energy over the gradient's
	contourPolarity // positive for thin bright marks, negative for dark ones

	contourChannels
)

// noiseEnergy is a squared gradient, in grey levels, that may be mere noise.
const noiseEnergy = 12

// edges is a block's or a cell's sums of the pixel p, its gradient (x, y) and its
// Laplacian l.
type edges struct{ p, x, y, xx, yy, xy, ll, signedLL float32 }

type contourBank struct {
	pooling
	outward [][2]float32 // each cell's direction from the gaze
}

func newContourBank(o Opts) *contourBank {
	b := &contourBank{pooling: newPooling(o, 2)}
	for cell := range b.cells {
		ray := Polar(1, o.Angle(cell))
		b.outward = append(b.outward, [2]float32{float32(ray.X), float32(ray.Y)})
		for i := range b.cells[cell] {
			b.cells[cell][i].weight *= 2 // a block sums two of its four pixels
		}
	}
	return b
}

func (b *contourBank) encoder() func([]float32, []byte) {
	blocks, n := new([maxBlocks]edges), len(b.cells)
	return func(values []float32, luma []byte) {
		b.measure(blocks, luma)
		for cell, taps := range b.cells {
			e, ux, uy := poolEdges(taps, blocks), b.outward[cell][0], b.outward[cell][1]
			energy := e.xx + e.yy + noiseEnergy
			perEnergy, logEnergy := 1/energy, roughLog2(energy)
			perSlope := 2 * sqrt(perEnergy)
			cos, sin, grainCos, grainSin := ux*ux-uy*uy, 2*ux*uy, 2*(e.xx-e.yy)*perEnergy, 4*e.xy*perEnergy
			values[contourLight*n+cell] = e.p
			values[contourEnergy*n+cell] = (logEnergy - 8) / 2
			values[contourStepOut*n+cell] = (e.x*ux + e.y*uy) * perSlope
			values[contourStepAlong*n+cell] = (e.x*uy - e.y*ux) * perSlope
			values[contourGrainCos*n+cell] = grainCos*cos + grainSin*sin
			values[contourGrainSin*n+cell] = grainSin*cos - grainCos*sin
			values[contourFineness*n+cell] = roughLog2(e.ll+noiseEnergy) - logEnergy
			values[contourPolarity*n+cell] = 3 * e.signedLL / (e.ll + 2*noiseEnergy)
		}
		standardise(values[contourLight*n:][:n])
	}
}

// measure fills the blocks that some cell reads. The filters are applied at the
// two pixels of a block's diagonal, which between them touch all four.
func (b *contourBank) measure(blocks *[maxBlocks]edges, luma []byte) {
	size := b.opts.Size
	for row, inset := range b.insets {
		if 2*inset >= size/2 {
			continue
		}
		out := blocks[row*size/2:][inset : size/2-inset]
		at := 2*row*size + 2*inset - 1
		above, upper, lower, below := luma[at-size:], luma[at:], luma[at+size:], luma[at+2*size:]
		for i := range out {
			u, l := (*[4]byte)(upper[2*i:]), (*[4]byte)(lower[2*i:])
			top, left, first, across := int32(above[2*i+1]), int32(u[0]), int32(u[1]), int32(u[2])
			under, second, right, bottom := int32(l[1]), int32(l[2]), int32(l[3]), int32(below[2*i+2])
			x1, y1, l1 := across-left, under-top, 4*first-left-across-top-under
			x2, y2, l2 := right-under, bottom-across, 4*second-under-right-across-bottom
			e := &out[i]
			e.p, e.x, e.y = float32(first+second), float32(x1+x2), float32(y1+y2)
			e.xx, e.yy, e.xy = float32(x1*x1+x2*x2), float32(y1*y1+y2*y2), float32(x1*y1+x2*y2)
			e.ll, e.signedLL = float32(l1*l1+l2*l2), float32(l1*max(l1, -l1)+l2*max(l2, -l2))
		}
	}
}

func poolEdges(taps []poolTap, blocks *[maxBlocks]edges) edges {
	var p, x, y, xx, yy, xy, ll, signedLL float32
	for _, t := range taps {
		e, w := &blocks[t.block&(maxBlocks-1)], t.weight
		p, x, y, xx = p+w*e.p, x+w*e.x, y+w*e.y, xx+w*e.xx
		yy, xy, ll, signedLL = yy+w*e.yy, xy+w*e.xy, ll+w*e.ll, signedLL+w*e.signedLL
	}
	return edges{p, x, y, xx, yy, xy, ll, signedLL}
}

// roughLog2 is exact at powers of two and linear between them.
func roughLog2(v float32) float32 { return float32(int32(math.Float32bits(v)))/(1<<23) - 127 }

func standardise(values []float32) {
	const leastDeviation = 8 // grey levels
	var sum, squares float32
	for _, v := range values {
		sum, squares = sum+v, squares+v*v
	}
	mean := sum / float32(len(values))
	gain := 1 / (sqrt(max(squares/float32(len(values))-mean*mean, 0)) + leastDeviation)
	for i, v := range values {
		values[i] = (v - mean) * gain
	}
}

// reconstruct paints each cell with its brightness.
func (b *contourBank) reconstruct(values []float32) *image.Gray {
	return b.paint(values[contourLight*len(b.cells):])
}

// tint pools the colour of a Contours retina's cells. Colour needs no fine
// detail, so it has a window of its own with one pixel for each block.
type tint struct {
	cells  [][]poolTap
	window *camera.Window
}

func newTint(p *pooling) *tint {
	t := &tint{p.cells, camera.NewWindow(p.opts.Size/2, true)}
	t.window.Taps = (p.opts.Taps + 1) / 2
	return t
}

// encode fills the two channels that follow those of the contours.
func (t *tint) encode(values []float32, f *camera.Frame, g camera.Gaze) {
	// The scale is compressed, so that a pale colour counts beside a vivid one.
	const knee = 24
	t.window.Read(f, g.Zoomed(1))
	blues, reds, n := t.window.Planes[1], t.window.Planes[2], len(t.cells)
	for cell, taps := range t.cells {
		var cb, cr float32
		for _, tap := range taps {
			cb, cr = cb+tap.weight*float32(blues[tap.block]), cr+tap.weight*float32(reds[tap.block])
		}
		cb, cr = 2*cb-128, 2*cr-128 // the weights are for sums of two pixels
		gain := 4 / (knee + sqrt(cb*cb+cr*cr))
		values[contourChannels*n+cell], values[(contourChannels+1)*n+cell] = cb*gain, cr*gain
	}
}
