package nn

import (
	"cmp"
	"math"
	"math/rand/v2"

	"example.org/saccade/internal/train/onnx"
)

// Conv is a square convolution, then a bias or batch normalisation, then a ReLU.
type Conv struct {
	Channels int
	Kernel   int // 0 spans the whole input: a fully connected layer
	Stride   int // 0 means 1
	Pad      int
	// Wrap pads columns from the opposite side, as azimuths need. In a network
	// that wraps, every Conv with a Kernel above 1 must, and must keep the width
	// or divide it by its Stride.
	Wrap    bool
	RowBias bool // a bias for each row of the output, such as each ring
	Norm    bool
	Whiten  bool // in a first layer, learn in the basis that whitens its patches
	Linear  bool // no ReLU
}

type conv struct {
	Conv
	kernelH, kernelW int
	in, out          Shape
	first, flat      bool   // it reads the network's input; that input is a plain vector
	weights, bias    *param // [tap, in.C] x out.C; 1 or out.H x out.C
	norm             *norm
	basis            []float32 // of Whiten: the plain weights are basis x weights
}

func (l Conv) attach(n *Net, rng *rand.Rand) stage {
	l.Stride = cmp.Or(l.Stride, 1)
	c := &conv{
		Conv: l, kernelH: cmp.Or(l.Kernel, n.Out.H), kernelW: cmp.Or(l.Kernel, n.Out.W),
		in: n.Out, first: len(n.stages) == 0, flat: n.In.pixels() == 1,
	}
	side := func(in, kernel int) int { return (in+2*l.Pad-kernel)/l.Stride + 1 }
	c.out = Shape{l.Channels, side(c.in.H, c.kernelH), side(c.in.W, c.kernelW)}
	n.Out = c.out

	c.weights = newParam(&n.params, c.taps()*c.in.C, l.Channels, 0)
	c.weights.weights = true
	deviation := math.Sqrt(2 / float64(c.weights.rows))
	if l.Linear {
		deviation /= 8 // start with outputs that claim nothing
	}
	for i := range c.weights.values {
		c.weights.values[i] = float32(rng.NormFloat64() * deviation)
	}
	biasRows := 1
	if l.RowBias {
		biasRows = c.out.H
	}
	c.bias = newParam(&n.params, biasRows, l.Channels, 0)
	if l.Norm {
		c.norm = newNorm(n, l.Channels)
	}
	return c
}

func (c *conv) taps() int { return c.kernelH * c.kernelW }

// dense reports whether the input's rows, as they lie, are the kernel's patches.
func (c *conv) dense() bool {
	return c.Pad == 0 && c.Stride == 1 && (c.taps() == 1 || c.taps() == c.in.pixels())
}

// patches lists the input pixel under each tap of each output pixel.
func (c *conv) patches() []int {
	pixels := make([]int, 0, c.out.pixels()*c.taps())
	for p := range c.out.pixels() {
		for tap := range c.taps() {
			y := p/c.out.W*c.Stride + tap/c.kernelW - c.Pad
			x := p%c.out.W*c.Stride + tap%c.kernelW - c.Pad
			if c.Wrap {
				x = (x + c.in.W) % c.in.W
			}
			if y < 0 || y >= c.in.H || x < 0 || x >= c.in.W {
				pixels = append(pixels, nowhere)
			} else {
				pixels = append(pixels, y*c.in.W+x)
			}
		}
	}
	return pixels
}

func (c *conv) train(t *tape, x onnx.Value) (onnx.Value, func(onnx.Value) onnx.Value) {
	if !c.dense() {
		x = t.gather(x, c.in, c.patches())
	}
	x = t.Reshape(x, -1, c.weights.rows)
	weights, basis := t.inputs[c.weights], onnx.Value("")
	if c.basis != nil {
		basis = t.Floats(c.basis, c.weights.rows, c.weights.rows)
		weights = t.Op("MatMul", basis, weights)
	}
	y := t.Op("MatMul", x, weights)
	var normBackward func(onnx.Value) onnx.Value
	if c.norm != nil {
		y, normBackward = c.norm.train(t, y, c.out)
	}
	y = t.perChannel("Add", y, t.inputs[c.bias], c.bias.rows, c.out)
	if !c.Linear {
		y = t.Op("Relu", y)
	}
	return y, func(dy onnx.Value) onnx.Value {
		if !c.Linear {
			// A hard sigmoid this steep is the ReLU's slope, in one vectorised pass.
			dy = t.Op("Mul", dy, t.OpWith("HardSigmoid", []onnx.Attr{onnx.Real("alpha", 1e20), onnx.Real("beta", 0)}, y))
		}
		t.results[c.bias] = t.sumPerChannel(dy, c.bias.rows, c.out)
		if c.norm != nil {
			dy = normBackward(dy)
		}
		// Transposing the narrow operand, and then the small result, is cheaper
		// than transposing the patches. The reshaping keeps the runtime from
		// "simplifying" it to that.
		if c.out.pixels() > 1 {
			t.results[c.weights] = t.Reshape(t.Transpose(t.Reshape(t.gemm(dy, 1, x, 0), 1, c.out.C, -1), 0, 2, 1), -1, c.out.C)
		} else {
			t.results[c.weights] = t.gemm(x, 1, dy, 0)
		}
		if c.basis != nil {
			t.results[c.weights] = t.gemm(basis, 1, t.results[c.weights], 0)
		}
		if c.first {
			return ""
		}
		return c.inputGradient(t, dy)
	}
}

// inputGradient is itself a gather and a product: each input pixel collects from
// the outputs that read it. With a stride, pixels fall into phases that are read
// by different taps, and each phase gets a product over only those.
func (c *conv) inputGradient(t *tape, dy onnx.Value) onnx.Value {
	if c.dense() {
		return t.Reshape(t.gemm(dy, 0, t.inputs[c.weights], 1), -1, c.in.C)
	}
	phaseOf := func(p int) int { return p/c.in.W%c.Stride*c.Stride + p%c.in.W%c.Stride }
	readers := map[[2]int]int{} // input pixel and tap to output pixel
	used := map[[2]int]bool{}   // phase and tap
	for i, p := range c.patches() {
		if p != nowhere {
			readers[[2]int{p, i % c.taps()}] = i / c.taps()
			used[[2]int{phaseOf(p), i % c.taps()}] = true
		}
	}
	byTap := t.Transpose(t.Reshape(t.inputs[c.weights], c.taps(), c.in.C, c.out.C), 0, 2, 1)
	var parts []onnx.Value
	var places [][]int
	for phase := range c.Stride * c.Stride {
		var taps, pixels, sources []int
		for tap := range c.taps() {
			if used[[2]int{phase, tap}] {
				taps = append(taps, tap)
			}
		}
		if taps == nil {
			continue
		}
		for p := range c.in.pixels() {
			if phaseOf(p) != phase {
				continue
			}
			pixels = append(pixels, p)
			for _, tap := range taps {
				reader, ok := readers[[2]int{p, tap}]
				if !ok {
					reader = nowhere
				}
				sources = append(sources, reader)
			}
		}
		collected := t.Reshape(t.gather(dy, c.out, sources), -1, len(taps)*c.out.C)
		parts = append(parts, t.Op("MatMul", collected, t.Reshape(t.Op("Gather", byTap, t.Ints(taps)), -1, c.in.C)))
		places = append(places, pixels)
	}
	return t.interleave(parts, places, c.in)
}

func (c *conv) reach(left, right int) (int, int) {
	if !c.Wrap {
		return left, right
	}
	return left*c.Stride + c.Pad, (c.out.W-1+right)*c.Stride - c.Pad + c.kernelW - c.in.W
}

func (c *conv) export(g *onnx.Graph, x onnx.Value) onnx.Value {
	weights, bias := make([]float32, 0, len(c.weights.values)), make([]float32, 0, len(c.bias.values))
	for o := range c.out.C {
		gain, shift := float32(1), float32(0)
		if c.norm != nil {
			gain, shift = c.norm.folded(o)
		}
		for i := range c.in.C {
			for tap := range c.taps() {
				weights = append(weights, gain*c.weight(tap*c.in.C+i, o))
			}
		}
		for row := range c.bias.rows {
			bias = append(bias, shift+c.bias.values[row*c.out.C+o])
		}
	}
	padW := c.Pad
	if c.Wrap {
		padW = 0 // Net.Export has wrapped the input
	}
	geometry := []onnx.Attr{
		onnx.Ints("strides", c.Stride, c.Stride), onnx.Ints("dilations", 1, 1),
		onnx.Ints("pads", c.Pad, padW, c.Pad, padW),
	}
	kernel := []int{c.out.C, c.in.C, c.kernelH, c.kernelW}
	switch {
	case c.flat:
		x = g.Dense(x, weights, bias)
	case c.RowBias:
		x = g.Op("Add", g.OpWith("Conv", geometry, x, g.Halves(weights, kernel...)), g.Floats(bias, 1, c.out.C, c.out.H, 1))
	default:
		x = g.OpWith("Conv", geometry, x, g.Halves(weights, kernel...), g.Floats(bias, c.out.C))
	}
	if c.Linear {
		return x
	}
	return g.Op("Relu", x)
}

const normEpsilon = 1e-5

// norm is batch normalisation, without the bias that its Conv adds.
type norm struct{ gain, mean, variance *param }

func newNorm(n *Net, channels int) *norm {
	return &norm{
		gain:     newParam(&n.params, 1, channels, 1),
		mean:     newParam(&n.moments, 1, channels, 0),
		variance: newParam(&n.moments, 1, channels, 1),
	}
}

func (n *norm) train(t *tape, x onnx.Value, s Shape) (onnx.Value, func(onnx.Value) onnx.Value) {
	each := t.Scalar(1 / float32(t.batch*s.pixels()))
	meanOf := func(v onnx.Value) onnx.Value { return t.Op("Mul", t.sumPerChannel(v, 1, s), each) }
	t.results[n.mean] = meanOf(x)
	centred := t.perChannel("Sub", x, t.results[n.mean], 1, s)
	t.results[n.variance] = meanOf(t.Op("Mul", centred, centred))
	variance := t.Op("Add", t.results[n.variance], t.Scalar(normEpsilon))
	deviation := t.Op("Sqrt", variance)
	scale := t.Op("Div", t.inputs[n.gain], deviation)
	return t.perChannel("Mul", centred, scale, 1, s), func(dy onnx.Value) onnx.Value {
		along := t.sumPerChannel(t.Op("Mul", dy, centred), 1, s)
		t.results[n.gain] = t.Op("Div", along, deviation)
		// Normalising undoes any change of mean or spread, so the gradient loses
		// its parts in those two directions.
		spread := t.perChannel("Mul", centred, t.Op("Div", t.Op("Mul", along, each), variance), 1, s)
		return t.perChannel("Mul", t.Op("Sub", t.perChannel("Sub", dy, meanOf(dy), 1, s), spread), scale, 1, s)
	}
}

// folded returns what one channel's normalisation amounts to after training.
func (n *norm) folded(channel int) (gain, shift float32) {
	gain = n.gain.values[channel] / float32(math.Sqrt(float64(n.variance.values[channel])+normEpsilon))
	return gain, -gain * n.mean.values[channel]
}

// perChannel applies op between x and v, which has a value for each channel and
// either one row or one for each row of the picture. It spreads v over a whole
// sample first, because the runtime broadcasts short rows slowly.
func (t *tape) perChannel(op string, x, v onnx.Value, rows int, s Shape) onnx.Value {
	spread := t.Op("Expand", t.Reshape(v, rows, 1, s.C), t.Ints([]int{rows, s.pixels() / rows, s.C}))
	return t.Reshape(t.Op(op, t.Reshape(x, t.batch, -1), t.Reshape(spread, 1, -1)), -1, s.C)
}

// sumPerChannel sums x to the shape of perChannel's v.
func (t *tape) sumPerChannel(x onnx.Value, rows int, s Shape) onnx.Value {
	sample := t.Reshape(t.sumRows(t.Reshape(x, t.batch, -1)), rows, -1, s.C)
	return t.Reshape(t.Op("ReduceSum", sample, t.Ints([]int{1})), rows, s.C)
}
