package nn

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// whiten measures the patches that a first layer with Whiten will see, and sets
// the basis in which its weights are learnt: one where every direction of a patch
// varies alike. Faint, fine detail is then learnt as fast as brightness.
func (n *Net) whiten(seed uint64, teacher Teacher) error {
	const samples, floor = 256, 1e-3
	c, ok := n.stages[0].(*conv)
	if !ok || !c.Whiten {
		return nil
	}
	rng, pixels, size := rand.New(rand.NewPCG(seed, math.MaxUint64)), c.patches(), c.weights.rows
	e := Example{make([]float32, n.In.Size()), make([]float32, n.Out.Size()), make([]float32, n.Out.Size())}
	moments, patches := mat.NewSymDense(size, nil), mat.NewDense(c.out.pixels(), size, nil)
	for range samples {
		if err := teacher(rng, 0, e); err != nil {
			return err
		}
		for i, p := range pixels {
			for channel := 0; p != nowhere && channel < c.in.C; channel++ {
				patches.RawMatrix().Data[i*c.in.C+channel] = float64(e.Input[channel*c.in.pixels()+p])
			}
		}
		moments.SymRankK(moments, 1/float64(samples*c.out.pixels()), patches.T())
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		return errors.New("the training inputs are not finite")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	c.basis = make([]float32, size*size)
	for column, variance := range eigen.Values(nil) {
		for row := range size {
			c.basis[row*size+column] = float32(vectors.At(row, column) / math.Sqrt(variance+floor))
		}
	}
	return nil
}

// weight returns one of the weights that apply to plain patches.
func (c *conv) weight(row, column int) float32 {
	if c.basis == nil {
		return c.weights.values[row*c.out.C+column]
	}
	var sum float32
	for k, b := range c.basis[row*c.weights.rows:][:c.weights.rows] {
		sum += b * c.weights.values[k*c.out.C+column]
	}
	return sum
}
