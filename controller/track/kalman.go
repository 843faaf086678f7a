package track

import "math"

// kalman filters one axis's angle, speed and acceleration, in degrees and seconds.
type kalman struct {
	State      [3]float64
	Covariance [3][3]float64
	// The recent squares of speed and acceleration. Whatever stays in view turns back
	// sooner or later, and their ratio is the square of the frequency at which it does.
	Power [2]float64
}

func newKalman(angle, noise float64) kalman {
	const anySpeed, anyAcceleration = 100, 40
	return kalman{State: [3]float64{angle}, Covariance: [3][3]float64{{noise * noise}, {1: anySpeed * anySpeed}, {2: anyAcceleration * anyAcceleration}}}
}

// see moves the estimate on by dt to an angle that was seen with some noise, and
// returns how far that was from the prediction.
func (k *kalman) see(dt, angle, noise float64) (miss float64) {
	const (
		memory, slow, quickest = 2.0, 10, 30 // seconds; degrees a second; the most for spring
		// The variance that a second adds to the acceleration of a busy axis, and of an idle one.
		busy, idle = 700, 20
		// A miss of so many deviations is a swerve, which adds this to the speed's variance.
		surprising, swerve = 3.2, 100
	)
	for i := range k.Power {
		k.Power[i] += (k.State[i+1]*k.State[i+1] - k.Power[i]) * min(dt/memory, 1)
	}
	spring := min(k.Power[1]/(k.Power[0]+slow*slow), quickest)
	advance := func(x [3]float64) [3]float64 {
		jerk := -spring * x[1]
		return [3]float64{x[0] + dt*x[1] + dt*dt/2*x[2], x[1] + dt*x[2] + dt*dt/2*jerk, x[2] + dt*jerk}
	}
	c := &k.Covariance
	for range 2 { // F·C·Fᵀ, as C is symmetric
		a, b, d := advance(c[0]), advance(c[1]), advance(c[2])
		*c = [3][3]float64{{a[0], b[0], d[0]}, {a[1], b[1], d[1]}, {a[2], b[2], d[2]}}
	}
	k.State = advance(k.State)
	speed, acceleration := k.State[1]/50, k.State[2]/100
	k.drift((idle+busy*min(speed*speed+acceleration*acceleration, 4))*dt, [3]float64{dt * dt / 4, dt / 2, 1})
	if miss = angle - k.State[0]; math.Abs(miss) > surprising*math.Sqrt(c[0][0]+noise*noise) {
		k.drift(swerve, [3]float64{2 * dt, 1, 0})
	}
	first, spread := c[0], c[0][0]+noise*noise
	for i := range 3 {
		gain := first[i] / spread
		k.State[i] += gain * miss
		c[i] = [3]float64{c[i][0] - gain*first[0], c[i][1] - gain*first[1], c[i][2] - gain*first[2]}
	}
	return miss
}

// drift adds the doubt of a random change with some variance, and its effect on the state.
func (k *kalman) drift(variance float64, effect [3]float64) {
	for i := range 9 {
		k.Covariance[i/3][i%3] += variance * effect[i/3] * effect[i%3]
	}
}
