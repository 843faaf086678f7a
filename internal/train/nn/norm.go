package nn

import (
	"math"

	"example.org/saccade/internal/train/onnx"
)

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
