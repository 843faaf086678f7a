package nn

import (
	"math"
	"slices"

	"example.org/saccade/internal/train/onnx"
)

// Criterion says how outputs are compared with their targets.
type Criterion int

const (
	// Softmax is cross-entropy over outputs that are the logits of one choice.
	// Their targets sum to 1 and share one weight.
	Softmax Criterion = iota
	// SoftmaxOrNone is Softmax with one more choice, none, whose logit is 0 and
	// whose target is what the others leave of 1.
	SoftmaxOrNone
	// Sigmoid is binary cross-entropy on each output, a logit.
	Sigmoid
	// Huber is half the squared error up to 1, and linear beyond.
	Huber
)

// Term applies a criterion to the next Size outputs.
type Term struct {
	Criterion Criterion
	Size      int
}

// Loss covers a network's outputs from first to last.
type Loss []Term

func (l Loss) gradient(t *tape, output, target, weight onnx.Value) onnx.Value {
	var errs []onnx.Value
	from := 0
	for _, term := range l {
		got, want := t.Slice(output, 1, from, from+term.Size), t.Slice(target, 1, from, from+term.Size)
		from += term.Size
		switch term.Criterion {
		case Softmax:
			errs = append(errs, t.Op("Sub", t.Op("Softmax", got), want))
		case SoftmaxOrNone:
			chances := t.Op("Softmax", t.Op("Pad", got, t.Ints([]int{0, 0, 0, 1})))
			errs = append(errs, t.Op("Sub", t.Slice(chances, 1, 0, term.Size), want))
		case Sigmoid:
			errs = append(errs, t.Op("Sub", t.Op("Sigmoid", got), want))
		case Huber:
			errs = append(errs, t.Op("Clip", t.Op("Sub", got, want), t.Scalar(-1), t.Scalar(1)))
		}
	}
	// A confident softmax leaves errors so small that their products are
	// denormal, which CPUs compute very slowly. Adding and removing 1/1024 zeroes them.
	floor := t.Scalar(1.0 / 1024)
	return t.Op("Mul", t.Op("Sub", t.Op("Add", t.Concat(1, errs...), floor), floor), weight)
}

// value sums the loss over any number of samples.
func (l Loss) value(output, target, weight []float32) float64 {
	total := 0.0
	for len(output) > 0 {
		for _, term := range l {
			total += term.value(output[:term.Size], target, weight)
			output, target, weight = output[term.Size:], target[term.Size:], weight[term.Size:]
		}
	}
	return total
}

func (t Term) value(output, target, weight []float32) float64 {
	total := 0.0
	if t.Criterion == Softmax || t.Criterion == SoftmaxOrNone {
		peak, sum := float64(slices.Max(output)), 0.0
		if t.Criterion == SoftmaxOrNone {
			peak = max(peak, 0)
			sum = math.Exp(-peak)
		}
		for _, y := range output {
			sum += math.Exp(float64(y) - peak)
		}
		total = float64(weight[0]) * (math.Log(sum) + peak)
	}
	for i, y := range output {
		if weight[i] == 0 {
			continue
		}
		got, want, w := float64(y), float64(target[i]), float64(weight[i])
		switch t.Criterion {
		case Softmax, SoftmaxOrNone:
			total -= w * want * got
		case Sigmoid:
			total += w * (max(got, 0) - got*want + math.Log1p(math.Exp(-math.Abs(got))))
		case Huber:
			miss := math.Abs(got - want)
			total += w * min(miss, 1) * (miss - min(miss, 1)/2)
		}
	}
	return total
}
