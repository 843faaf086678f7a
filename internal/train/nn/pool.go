package nn

import (
	"math/rand/v2"

	"example.org/saccade/internal/train/onnx"
)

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
