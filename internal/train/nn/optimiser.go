package nn

import (
	"errors"
	"math"

	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/train/onnx"
)

// Optimiser names a way to turn gradients into steps.
type Optimiser string

const (
	// Adam is Kingma and Ba's, with decoupled weight decay.
	Adam Optimiser = "adam"
	// Muon orthogonalises the momentum of each hidden weight matrix, so that rare
	// directions learn as fast as common ones. Other parameters use Adam.
	Muon Optimiser = "muon"
)

const (
	adamMomentum = 0.9
	adamMemory   = 0.999
	muonMomentum = 0.95
)

// updater steps one parameter.
type updater struct {
	mean, square []float32 // running moments of the gradient

	param      *param
	orthogonal *ort.Session // from direction to step; nil for Adam
	direction  []float32
	step       []float32
}

func newUpdaters(n *Net, kind Optimiser) ([]*updater, error) {
	var matrices, all []*updater
	for _, p := range n.params {
		u := &updater{param: p, mean: make([]float32, len(p.values)), square: make([]float32, len(p.values))}
		if all = append(all, u); p.weights {
			matrices = append(matrices, u)
		}
	}
	var err error
	for i := 1; kind == Muon && i < len(matrices)-1; i++ {
		err = errors.Join(err, matrices[i].useMuon())
	}
	return all, err
}

// useMuon builds five Newton-Schulz iterations, which bring all singular values
// of the direction near 1.
func (u *updater) useMuon() (err error) {
	const a, b, c = 3.4445, -4.7750, 2.0315 // Jordan et al. 2024
	shape := []int{u.param.rows, u.param.cols}
	var g onnx.Graph
	x := g.Input("direction", shape...)
	x = g.Op("Div", x, g.Op("Add", g.Op("ReduceL2", x), g.Scalar(1e-12)))
	for range 5 {
		gram := g.OpWith("Gemm", []onnx.Attr{onnx.Int("transA", 1)}, x, x)
		factor := g.OpWith("Gemm", []onnx.Attr{onnx.Real("alpha", c), onnx.Real("beta", b)}, gram, gram, gram)
		x = g.OpWith("Gemm", []onnx.Attr{onnx.Real("beta", a)}, x, factor, x)
	}
	// Scaled to the size of an Adam step, so that one learning rate serves both.
	g.Output("step", g.Op("Mul", x, g.Scalar(0.2*float32(math.Sqrt(float64(max(shape[0], shape[1])))))), shape...)
	u.direction, u.step = make([]float32, len(u.mean)), make([]float32, len(u.mean))
	u.orthogonal, err = ort.Open(g.Model(),
		[]ort.Tensor{{Name: "direction", Shape: shape, Data: u.direction}},
		[]ort.Tensor{{Name: "step", Shape: shape, Data: u.step}})
	return err
}

// apply takes the given step, counted from 1, along a mean gradient.
func (u *updater) apply(gradient []float32, step int, rate, decay float64) error {
	values, keep := u.param.values, float32(1)
	if u.param.weights {
		keep = float32(1 - rate*decay)
	}
	if u.orthogonal != nil {
		for i, g := range gradient {
			u.mean[i] = flushed(muonMomentum*u.mean[i] + g)
			u.direction[i] = muonMomentum*u.mean[i] + g
		}
		err := u.orthogonal.Run()
		for i, s := range u.step {
			values[i] = keep*values[i] - float32(rate)*s
		}
		return err
	}
	size := float32(rate * math.Sqrt(1-math.Pow(adamMemory, float64(step))) / (1 - math.Pow(adamMomentum, float64(step))))
	means, squares := u.mean[:len(gradient)], u.square[:len(gradient)]
	for i, g := range gradient {
		mean := flushed(adamMomentum*means[i] + (1-adamMomentum)*g)
		square := adamMemory*squares[i] + (1-adamMemory)*g*g + 1e-20
		means[i], squares[i] = mean, square
		values[i] = keep*values[i] - size*mean/(float32(math.Sqrt(float64(square)))+1e-8)
	}
	return nil
}

// flushed keeps the momentum of a dead unit from decaying into slow denormals.
func flushed(v float32) float32 { return v + 1e-18 - 1e-18 }
