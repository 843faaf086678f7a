package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"example.org/saccade/actuator"
	"example.org/saccade/internal/numeric"
)

// walkSquare steps round a square of 20 degrees about the start, one way and then the
// other, so that each motor is seen in both directions at two angles of the other.
func (c *calibrator) walkSquare(ctx context.Context) (steps []step, err error) {
	const half, perSide = 2, 4
	stride := c.stepSize()
	if err := c.goTo(ctx, angles{c.Start - half*stride, c.Start - half*stride}); err != nil {
		return nil, err
	}
	sides := []struct {
		motor int
		sign  float64
	}{{0, 1}, {1, 1}, {0, -1}, {1, -1}, {1, 1}, {0, 1}, {1, -1}, {0, -1}}
	for i := range perSide * len(sides) {
		side := sides[i/perSide]
		s, err := c.stepBy(ctx, side.motor, side.sign*stride)
		switch {
		case err != nil:
			return nil, err
		case s.pairs == nil:
			return nil, errUnmatched
		case s.shift.length() < 0.4*stride*c.perDegree[s.motor].length() && !s.reverses:
			return nil, fmt.Errorf("the %s motor stops within %.0f° of where it started; name the kit with --preset, or change calibration.start_deg",
				ordinal[s.motor], half*stride)
		}
		s.before = nil
		steps = append(steps, s)
	}
	return steps, nil
}

// geometry is how the motors turn the camera.
type geometry struct {
	focal float64 // in the pixels of a detailed copy
	roll  float64
	pan   int // the motor that carries the other
	// For each motor: the sign of its turn to the right or up, its true degrees for
	// each of its own, and its backlash in true degrees.
	sign, gain, backlash [2]float64
	level                float64 // the tilt motor's own angle
}

// errSideways is a camera whose tilt motor moves the picture from side to side.
var errSideways = errors.New("the picture is on its side; give --rotation 90 or 270 more than now")

// turnOf returns the true degrees of a step.
func (g *geometry) turnOf(s step) float64 { return r3.Norm(fitRotation(s.pairs, g.focal).turn) }

// solve works the geometry out from the steps round the square.
func (c *calibrator) solve(steps []step) (g geometry, err error) {
	const fits, square = 1.5, 0.1 // pixels; the cosine between the axes
	g.focal = fitFocal(steps, (c.perDegree[0].length()+c.perDegree[1].length())/2/degree)
	axes, means, misses := make([]r3.Vec, len(steps)), [2]r3.Vec{}, []float64(nil)
	for i, s := range steps {
		fit := fitRotation(s.pairs, g.focal)
		axes[i], misses = r3.Scale(math.Copysign(1, s.by), r3.Unit(fit.turn)), append(misses, numeric.Median(fit.misses))
		means[s.motor], steps[i].turned = r3.Add(means[s.motor], axes[i]), r3.Norm(fit.turn)
	}
	means = [2]r3.Vec{r3.Unit(means[0]), r3.Unit(means[1])}
	// The camera is fixed to the tilt axis, so only the pan axis seems to lean.
	var lean [2]float64
	for i, s := range steps {
		lean[s.motor] += r3.Norm(r3.Sub(axes[i], means[s.motor]))
	}
	if lean[1] > lean[0] {
		g.pan = 1
	}
	pan, tilt := means[g.pan], means[1-g.pan]
	switch {
	case numeric.Median(misses) > fits:
		return g, errors.New("the picture does not move as a turning camera's does; face things that are over a metre away, and use no fisheye lens")
	case !(math.Abs(r3.Dot(pan, tilt)) < square) || math.Abs(tilt.Z) > 3*square:
		return g, errors.New("the two motors do not turn the camera about axes at right angles; check that the camera and the horns are tight")
	case math.Abs(tilt.Y) > math.Abs(tilt.X):
		return g, errSideways
	}
	// Turning up is about the left-pointing axis, and turning right about the upward one.
	g.sign[g.pan], g.sign[1-g.pan] = math.Copysign(1, pan.Y), -math.Copysign(1, tilt.X)
	g.roll = math.Atan(tilt.Y/tilt.X) / degree
	if err := g.fitGears(steps); err != nil {
		return g, err
	}
	var levels []float64
	for i, s := range steps {
		if s.motor == g.pan {
			levels = append(levels, s.from[1-g.pan]-g.sign[1-g.pan]*math.Asin(g.sign[g.pan]*axes[i].Z)/degree/g.gain[1-g.pan])
		}
	}
	g.level = stat.Mean(levels, nil)
	return g, nil
}

// fitGears finds each motor's gain from the steps that go on. Its backlash is what a
// reversing step lacks against one that came the same way, as both are rounded alike.
func (g *geometry) fitGears(steps []step) error {
	const uneven, mostBacklash = 0.8, 4.5 // degrees
	for motor := range 2 {
		var own, turned, lacks []float64
		for _, s := range steps {
			if s.motor != motor || s.reverses {
				continue
			}
			own, turned = append(own, math.Abs(s.by)), append(turned, s.turned)
			for _, back := range steps {
				if back.motor == motor && back.reverses && back.by == -s.by && math.Abs(back.from[motor]-s.from[motor]-s.by) < 1e-6 {
					lacks = append(lacks, s.turned-back.turned)
				}
			}
		}
		g.gain[motor], g.backlash[motor] = stat.Mean(turned, nil)/stat.Mean(own, nil), max(stat.Mean(lacks, nil), 0)
		floats.AddScaled(turned, -g.gain[motor], own)
		if spread := stat.StdDev(turned, nil); !(spread < uneven && g.backlash[motor] < mostBacklash) {
			return fmt.Errorf("the %s motor moves unevenly (steps differ by %.1f°, with %.1f° of backlash); check its gears, its horn and its power",
				ordinal[motor], spread, g.backlash[motor])
		}
	}
	return nil
}

// axis returns a motor's part of the head's options, but for its speed.
func (g *geometry) axis(motor int, centre float64, ends [2]end) actuator.Axis {
	a, b := g.sign[motor]*g.gain[motor]*(ends[0].limit-centre), g.sign[motor]*g.gain[motor]*(ends[1].limit-centre)
	return actuator.Axis{
		Min: actuator.Angle(max(math.Ceil(min(a, b)), -180)), Max: actuator.Angle(min(math.Floor(max(a, b)), 180)),
		Centre: actuator.Angle(centre), Reversed: g.sign[motor] < 0, Gain: g.gain[motor], Backlash: actuator.Angle(g.backlash[motor]),
	}
}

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
