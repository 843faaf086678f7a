package controller

import (
	"math"
	"time"

	"example.org/saccade/actuator"
)

// fix is where a target was seen, in degrees of pan and tilt.
type fix struct {
	at    time.Time
	place [2]float64
}

func (f fix) distance(g fix) float64 { return math.Hypot(f.place[0]-g.place[0], f.place[1]-g.place[1]) }

// pursuit estimates a target's course. A target counts as moving only once it has
// been seen to, with the head at rest: no error in the head's own model can then
// set it swinging round a still one.
type pursuit struct {
	moving bool
	atRest []fix // the latest since the head last moved
	dwell  fix   // near which a moving target has stayed since then

	// A Kalman filter of each axis's angle, speed and acceleration.
	last       fix
	state      [2][3]float64
	covariance [3][3]float64
}

func (p *pursuit) reset() { *p = pursuit{atRest: p.atRest[:0]} }

// see takes in a fix that is good to about blur degrees, from a head with some bearing.
func (p *pursuit) see(f fix, blur float64, head actuator.Bearing) {
	const (
		// A target that is this far from its course has jumped, or is another.
		jumped = 6
		// One that stays within this for so long has stopped.
		dwellWithin, dwellFor = 1.0, 500 * time.Millisecond
		// timing is the doubt, in seconds, about when the head passed a pose.
		timing = 0.005
	)
	noise := blur + timing*math.Hypot(float64(head.Velocity[0]), float64(head.Velocity[1]))
	if f.distance(p.dwell) > dwellWithin {
		p.dwell = f
	}
	if p.moving && (p.filter(f, noise) > jumped || f.at.Sub(p.dwell.at) > dwellFor) {
		p.reset()
	}
	if p.last = f; p.moving {
		return
	}
	if head.State == actuator.Limp || !head.AtRest() || len(p.atRest) > 0 && f.at.Sub(p.atRest[len(p.atRest)-1].at) > dwellFor {
		p.atRest = p.atRest[:0]
	}
	const enough = 8
	if p.atRest = append(p.atRest, f); len(p.atRest) > enough {
		p.atRest = append(p.atRest[:0], p.atRest[1:]...)
	}
	if head.AtRest() && steady(p.atRest, 4*blur) {
		p.start(noise)
	}
}

// interrupt notes a frame in which the head was moving.
func (p *pursuit) interrupt() { p.atRest = p.atRest[:0] }

// steady reports whether fixes go further than some distance, and not in one jump.
func steady(fixes []fix, least float64) bool {
	way, longest := fixes[0].distance(fixes[len(fixes)-1]), 0.0
	for i := 1; i < len(fixes); i++ {
		longest = max(longest, fixes[i].distance(fixes[i-1]))
	}
	return way > least && longest < 0.72*way
}

func (p *pursuit) start(noise float64) {
	const anySpeed, anyAcceleration = 100, 60
	p.moving, p.last, p.dwell = true, p.atRest[0], p.last
	p.state = [2][3]float64{{p.last.place[0]}, {p.last.place[1]}}
	p.covariance = [3][3]float64{{noise * noise}, {1: anySpeed * anySpeed}, {2: anyAcceleration * anyAcceleration}}
	for _, f := range p.atRest[1:] {
		p.filter(f, noise)
		p.last = f
	}
}

var TuneJerk, TuneSwerve, TuneSurprise = 12000.0, 400.0, 3.0

// filter moves the estimate on to a fix, and returns how far that was from the prediction.
func (p *pursuit) filter(f fix, noise float64) (surprise float64) {
	dt := f.at.Sub(p.last.at).Seconds()
	advance := func(x [3]float64) [3]float64 { return [3]float64{x[0] + dt*x[1] + dt*dt/2*x[2], x[1] + dt*x[2], x[2]} }
	c := &p.covariance
	for range 2 { // F·C·Fᵀ, as C is symmetric
		a, b, d := advance(c[0]), advance(c[1]), advance(c[2])
		*c = [3][3]float64{{a[0], b[0], d[0]}, {a[1], b[1], d[1]}, {a[2], b[2], d[2]}}
	}
	drift := func(density float64, effect [3]float64) {
		for i := range 9 {
			c[i/3][i%3] += density * effect[i/3] * effect[i%3]
		}
	}
	drift(TuneJerk*dt, [3]float64{dt * dt / 4, dt / 2, 1})
	p.state = [2][3]float64{advance(p.state[0]), advance(p.state[1])}
	miss := [2]float64{f.place[0] - p.state[0][0], f.place[1] - p.state[1][0]}
	// More than noise can explain is a swerve: a change of speed, and not of acceleration.
	if surprise = math.Hypot(miss[0], miss[1]); surprise > TuneSurprise*math.Sqrt(c[0][0]+noise*noise) {
		drift(TuneSwerve, [3]float64{1.5 * dt, 1, 0})
	}
	first, spread := c[0], c[0][0]+noise*noise
	for i := range 3 {
		gain := first[i] / spread
		p.state[0][i], p.state[1][i] = p.state[0][i]+gain*miss[0], p.state[1][i]+gain*miss[1]
		c[i] = [3]float64{c[i][0] - gain*first[0], c[i][1] - gain*first[1], c[i][2] - gain*first[2]}
	}
	return surprise
}

// course returns the estimate as of the last fix.
func (p *pursuit) course() actuator.Course {
	c, place := actuator.Course{At: p.last.at}, p.last.place
	for i := 0; p.moving && i < 2; i++ {
		place[i], c.Velocity[i], c.Acceleration[i] = p.state[i][0], actuator.Speed(p.state[i][1]), actuator.Acceleration(p.state[i][2])
	}
	c.Pose = actuator.Pose{Pan: actuator.Angle(place[0]), Tilt: actuator.Angle(place[1])}
	return c
}
