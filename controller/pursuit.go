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
	// The way that it last clearly went, and when that was last reversed.
	heading  [2]float64
	reversed time.Time

	last fix
	axes [2]kalman
}

func (p *pursuit) reset() { *p = pursuit{atRest: p.atRest[:0]} }

// see takes in a fix that is good to about blur degrees, from a head with some bearing.
func (p *pursuit) see(f fix, blur float64, head actuator.Bearing) {
	const (
		// A target that is this far from its course has jumped, or is another.
		jumped = 6
		// One that stays within this for so long has stopped.
		dwellWithin, dwellFor = 1.5, 600 * time.Millisecond
	)
	if f.distance(p.dwell) > dwellWithin {
		p.dwell = f
	}
	if p.moving && (p.filter(f, blur, head) > jumped || f.at.Sub(p.dwell.at) > dwellFor || p.shakes(f.at)) {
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
	if head.AtRest() && steady(p.atRest, 8*blur) {
		p.start(blur)
	}
}

// shakes reports whether the target seems to turn back twice in half a second. The
// head cannot keep up with that, and is more likely its cause.
func (p *pursuit) shakes(now time.Time) bool {
	const clear, soon = 6, 500 * time.Millisecond
	velocity, before := [2]float64{p.axes[0].state[1], p.axes[1].state[1]}, p.heading
	if math.Hypot(velocity[0], velocity[1]) < clear {
		return false
	}
	if p.heading = velocity; velocity[0]*before[0]+velocity[1]*before[1] >= 0 {
		return false
	}
	again := now.Sub(p.reversed) < soon
	p.reversed = now
	return again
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

func (p *pursuit) start(blur float64) {
	p.moving, p.last, p.dwell = true, p.atRest[0], p.last
	p.axes = [2]kalman{newKalman(p.last.place[0], blur), newKalman(p.last.place[1], blur)}
	for _, f := range p.atRest[1:] {
		p.filter(f, blur, actuator.Bearing{})
	}
}

// filter moves the estimate on to a fix, and returns how far that was from the prediction.
func (p *pursuit) filter(f fix, blur float64, head actuator.Bearing) (surprise float64) {
	// The head's pose is known to its dead band, and the time at which it passed one to a few milliseconds.
	const deadBand, timing = 0.2, 0.006
	for i := range p.axes {
		noise := math.Hypot(math.Hypot(blur, deadBand), timing*float64(head.Velocity[i]))
		surprise = math.Hypot(surprise, p.axes[i].see(f.at.Sub(p.last.at).Seconds(), f.place[i], noise))
	}
	p.last = f
	return surprise
}

// course returns the estimate as of the last fix.
func (p *pursuit) course() actuator.Course {
	c, place := actuator.Course{At: p.last.at}, p.last.place
	for i := 0; p.moving && i < 2; i++ {
		state := p.axes[i].state
		place[i], c.Velocity[i], c.Acceleration[i] = state[0], actuator.Speed(state[1]), actuator.Acceleration(state[2])
	}
	c.Pose = actuator.Pose{Pan: actuator.Angle(place[0]), Tilt: actuator.Angle(place[1])}
	return c
}
