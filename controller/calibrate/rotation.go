package calibrate

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"example.org/saccade/internal/numeric"
)

const degree = math.Pi / 180

// leastPairs is how many corners must agree on a move.
const leastPairs = 15

// shiftOf returns how far most corners moved, and those that moved about so.
func shiftOf(pairs []pair) (shift point, agreeing []pair) {
	if len(pairs) < leastPairs {
		return point{}, nil
	}
	var xs, ys []float64
	for _, p := range pairs {
		xs, ys = append(xs, p.after.x-p.before.x), append(ys, p.after.y-p.before.y)
	}
	shift = point{numeric.Median(xs), numeric.Median(ys)}
	for i, p := range pairs {
		// A turn moves the picture's edges further than its middle, and may spin it.
		if math.Hypot(xs[i]-shift.x, ys[i]-shift.y) < 1+0.6*shift.length() {
			agreeing = append(agreeing, p)
		}
	}
	if len(agreeing) < max(leastPairs, len(pairs)/2) {
		return point{}, nil
	}
	return shift, agreeing
}

// rotation is a turn of the camera, in its own frame of right, up and ahead.
type rotation struct {
	turn   r3.Vec    // along the axis, and as long as the angle in degrees
	misses []float64 // of each pair, in pixels
}

// fitRotation finds the turn that best explains some pairs, for a focal length.
// Those that it explains worst count for least.
func fitRotation(pairs []pair, focal float64) rotation {
	const rounds, precision = 4, 0.3 // pixels
	ray := func(p point) r3.Vec { return r3.Unit(r3.Vec{X: p.x, Y: p.y, Z: focal}) }
	r, fit, tolerance := r3.NewMat(nil), rotation{misses: make([]float64, len(pairs))}, 1.0
	for range rounds {
		sum, outer := r3.NewMat(nil), r3.NewMat(nil)
		for i, p := range pairs {
			squared := fit.misses[i] * fit.misses[i] / (tolerance * tolerance)
			outer.Outer(1/(1+squared*squared), ray(p.before), ray(p.after))
			sum.Add(sum, outer)
		}
		var svd mat.SVD
		var u, v mat.Dense
		svd.Factorize(sum, mat.SVDFull)
		svd.UTo(&u)
		svd.VTo(&v)
		r.Mul(&u, v.T())
		for i, p := range pairs {
			fit.misses[i] = focal * r3.Norm(r3.Sub(r.MulVec(ray(p.after)), ray(p.before)))
		}
		tolerance = max(precision, 1.5*numeric.Median(fit.misses))
	}
	sines := r3.Vec{X: r.At(2, 1) - r.At(1, 2), Y: r.At(0, 2) - r.At(2, 0), Z: r.At(1, 0) - r.At(0, 1)}
	if sine := r3.Norm(sines) / 2; sine > 0 {
		fit.turn = r3.Scale(math.Asin(min(sine, 1))/degree, r3.Unit(sines))
	}
	return fit
}

// fitFocal finds the focal length from perspective: the shorter it is, the further
// a turn moves the edges of the picture against its middle. A narrow view says
// little of that, and then keeps to the guess.
func fitFocal(steps []step, guess float64) float64 {
	const reach, doubt, precision = 2.2, 0.03, 0.5
	cost := func(logRatio float64) (sum float64) {
		for _, s := range steps {
			for _, miss := range fitRotation(s.pairs, guess*math.Exp(logRatio)).misses {
				sum += math.Log1p(miss * miss / (precision * precision))
			}
		}
		return sum + logRatio*logRatio/doubt
	}
	// Golden sections, each of which leaves 62% of the range.
	a, d := -math.Log(reach), math.Log(reach)
	b := d - (d-a)/math.Phi
	for least := cost(b); math.Abs(d-a) > 0.002; {
		c := a + (d-a)/math.Phi
		if other := cost(c); other < least {
			a, b, least = b, c, other
		} else {
			a, d = c, a
		}
	}
	return guess * math.Exp(b)
}
