// Package nn trains small networks and exports them as ONNX.
//
// Each layer writes its forward and backward pass as ONNX nodes, so ONNX Runtime
// does the arithmetic of training on any CPU. In those graphs an activation is a
// matrix with a row for each pixel of each sample and a column for each channel,
// which turns every convolution into one gather and one matrix product. The
// exported model uses ordinary NCHW convolutions.
package nn

import (
	"math/rand/v2"
	"slices"

	"example.org/saccade/internal/train/onnx"
)

// Shape is the size of one sample's activation. Inputs and outputs are laid out
// by channel, then row, then column.
type Shape struct{ C, H, W int }

// Size returns the number of values.
func (s Shape) Size() int { return s.C * s.H * s.W }

func (s Shape) pixels() int { return s.H * s.W }

// Layer describes one stage of a network: a Conv or a MaxPool.
type Layer interface {
	// attach gives the layer its parameters in n and moves n.Out past it.
	attach(n *Net, rng *rand.Rand) stage
}

// stage is a layer with its parameters.
type stage interface {
	// train emits the forward pass, and returns with its result a function that
	// emits the backward pass: from the result's gradient to that of x.
	train(t *tape, x onnx.Value) (onnx.Value, func(dy onnx.Value) onnx.Value)
	// export emits the forward pass for one NCHW sample.
	export(g *onnx.Graph, x onnx.Value) onnx.Value
	// reach widens a margin of wrapped columns at the stage's output to the one
	// that its input then needs.
	reach(left, right int) (int, int)
}

// Net is a chain of layers with their parameters.
type Net struct {
	In, Out Shape
	stages  []stage
	params  []*param
	moments []*param // running means and variances of batch normalisation
}

// param is a matrix that training changes.
type param struct {
	rows, cols int
	values     []float32
	weights    bool // as opposed to a bias or a gain
}

// New returns a network with random weights.
func New(seed uint64, in Shape, layers ...Layer) *Net {
	n := &Net{In: in, Out: in}
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, l := range layers {
		n.stages = append(n.stages, l.attach(n, rng))
	}
	return n
}

func newParam(list *[]*param, rows, cols int, fill float32) *param {
	p := &param{rows: rows, cols: cols, values: slices.Repeat([]float32{fill}, rows*cols)}
	*list = append(*list, p)
	return p
}

// Export returns the network as an ONNX model from [1, C, H, W] to [1, outputs],
// with batch normalisation folded in. Unless its columns wrap, the model also
// takes a larger picture, over which it slides.
func (n *Net) Export(input, output string) []byte {
	var left, right int
	for _, stage := range slices.Backward(n.stages) {
		left, right = stage.reach(left, right)
	}
	var g onnx.Graph
	var x onnx.Value
	outputs := n.Out.Size()
	switch {
	case n.In.pixels() == 1:
		x = g.Op("Flatten", g.Input(input, 1, n.In.C, 1, 1))
	case left > 0 || right > 0:
		// Wrapping once, by as much as all layers need, lets the runtime keep its
		// blocked layout from the first convolution to the last.
		x = g.OpWith("Pad", []onnx.Attr{onnx.String("mode", "wrap")},
			g.Input(input, 1, n.In.C, n.In.H, n.In.W), g.Ints([]int{0, 0, 0, left, 0, 0, 0, right}))
	default:
		x, outputs = g.Input(input, 1, n.In.C, onnx.Any, onnx.Any), onnx.Any
	}
	for _, s := range n.stages {
		x = s.export(&g, x)
	}
	g.Output(output, g.Op("Flatten", x), 1, outputs)
	return g.Model()
}

// MaxPool keeps the largest of each 2x2 block of pixels.
type MaxPool struct{}

type maxPool struct{ in, out Shape }

func (MaxPool) attach(n *Net, _ *rand.Rand) stage {
	p := maxPool{in: n.Out, out: Shape{n.Out.C, n.Out.H / 2, n.Out.W / 2}}
	n.Out = p.out
	return p
}

func (p maxPool) train(t *tape, x onnx.Value) (onnx.Value, func(onnx.Value) onnx.Value) {
	corners, values := make([][]int, 4), make([]onnx.Value, 4)
	for i := range corners {
		for block := range p.out.pixels() {
			corners[i] = append(corners[i], (block/p.out.W*2+i/2)*p.in.W+block%p.out.W*2+i%2)
		}
		values[i] = t.gather(x, p.in, corners[i])
	}
	// Pairwise, so that a tie sends the gradient to one pixel and not to both.
	larger := func(a, b onnx.Value) (onnx.Value, func(onnx.Value) []onnx.Value) {
		return t.Op("Max", a, b), func(dy onnx.Value) []onnx.Value {
			da := t.Op("Mul", dy, t.Float(t.Op("Greater", a, b)))
			return []onnx.Value{da, t.Op("Sub", dy, da)}
		}
	}
	top, splitTop := larger(values[0], values[1])
	bottom, splitBottom := larger(values[2], values[3])
	y, split := larger(top, bottom)
	return y, func(dy onnx.Value) onnx.Value {
		halves := split(dy)
		return t.interleave(append(splitTop(halves[0]), splitBottom(halves[1])...), corners, p.in)
	}
}

func (maxPool) export(g *onnx.Graph, x onnx.Value) onnx.Value {
	return g.OpWith("MaxPool", []onnx.Attr{onnx.Ints("kernel_shape", 2, 2), onnx.Ints("strides", 2, 2)}, x)
}

func (maxPool) reach(left, right int) (int, int) { return 2 * left, 2 * right }
