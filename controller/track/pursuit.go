package track

import (
	"math"
	"slices"
	"time"

	"example.org/saccade/actuator"
)

// fix is where a target was seen, in degrees of pan and tilt.
type fix struct {
	At    time.Time
	Place [2]float64
}

func (f fix) distance(g fix) float64 { return math.Hypot(f.Place[0]-g.Place[0], f.Place[1]-g.Place[1]) }

// Pursuit estimates a target's course, for a head to keep up with. A target counts as moving only once it has
// been seen to, with the head at rest: no error in the head's own model can then
// set it swinging round a still one.
type Pursuit struct {
	Moving bool
	AtRest []fix // the latest since the head last moved
	Dwell  fix   // the start of a stay near one place
	// The way that it last clearly went, and when that was last reversed.
	Heading  [2]float64
	Reversed time.Time

	Last fix
	Axes [2]kalman
}

// Reset forgets the target.
func (p *Pursuit) Reset() { *p = Pursuit{AtRest: p.AtRest[:0]} }

// See takes in the target's direction at some time, which is good to about noise degrees,
// from a head with some bearing.
func (p *Pursuit) See(at time.Time, direction actuator.Pose, noise float64, head actuator.Bearing) {
	const (
		// A target that is this far from its course has jumped, or is another.
		jumped = 6
		// One that stays within this for so long has stopped.
		dwellWithin, dwellFor = 1.5, 600 * time.Millisecond
	)
	pan, tilt := direction.Degrees()
	f := fix{at, [2]float64{pan, tilt}}
	if f.distance(p.Dwell) > dwellWithin {
		p.Dwell = f
	}
	if p.Moving && (p.filter(f, noise, head) > jumped || f.At.Sub(p.Dwell.At) > dwellFor || p.shakes(f.At)) {
		p.Reset()
	}
	p.Last = f
	if p.Moving {
		return
	}
	if head.State == actuator.Limp || !head.AtRest() || len(p.AtRest) > 0 && f.At.Sub(p.AtRest[len(p.AtRest)-1].At) > dwellFor {
		p.AtRest = p.AtRest[:0]
	}
	// A slow camera needs the count to tell motion from noise, and a fast one the time.
	const enough, longEnough = 8, time.Second / 4
	p.AtRest = append(p.AtRest, f)
	for len(p.AtRest) > enough && at.Sub(p.AtRest[0].At) > longEnough {
		p.AtRest = slices.Delete(p.AtRest, 0, 1)
	}
	if head.AtRest() && steady(p.AtRest, 8*noise) {
		p.start(noise)
	}
}

// shakes reports whether the target seems to turn back twice in half a second. The
// head cannot keep up with that, and is more likely its cause.
func (p *Pursuit) shakes(now time.Time) bool {
	const clear, soon = 6, 500 * time.Millisecond
	velocity, before := [2]float64{p.Axes[0].State[1], p.Axes[1].State[1]}, p.Heading
	if math.Hypot(velocity[0], velocity[1]) < clear {
		return false
	}
	if p.Heading = velocity; velocity[0]*before[0]+velocity[1]*before[1] >= 0 {
		return false
	}
	again := now.Sub(p.Reversed) < soon
	p.Reversed = now
	return again
}

// Interrupt notes a frame in which the head was moving.
func (p *Pursuit) Interrupt() { p.AtRest = p.AtRest[:0] }

// steady reports whether fixes go further than some distance, and not in one jump.
func steady(fixes []fix, least float64) bool {
	way, longest := fixes[0].distance(fixes[len(fixes)-1]), 0.0
	for i := 1; i < len(fixes); i++ {
		longest = max(longest, fixes[i].distance(fixes[i-1]))
	}
	return way > least && longest < 0.72*way
}

func (p *Pursuit) start(noise float64) {
	p.Moving, p.Last, p.Dwell = true, p.AtRest[0], p.Last
	p.Axes = [2]kalman{newKalman(p.Last.Place[0], noise), newKalman(p.Last.Place[1], noise)}
	for _, f := range p.AtRest[1:] {
		p.filter(f, noise, actuator.Bearing{})
	}
}

// filter moves the estimate on to a fix, and returns how far that was from the prediction.
func (p *Pursuit) filter(f fix, noise float64, head actuator.Bearing) (surprise float64) {
	// The head's pose is known to its dead band, and the time at which it passed one to a few milliseconds.
	const deadBand, timing = 0.2, 0.006
	for i := range p.Axes {
		total := math.Hypot(math.Hypot(noise, deadBand), timing*float64(head.Velocity[i]))
		surprise = math.Hypot(surprise, p.Axes[i].see(f.At.Sub(p.Last.At).Seconds(), f.Place[i], total))
	}
	p.Last = f
	return surprise
}

// Course returns the estimate as of the last fix.
func (p *Pursuit) Course() actuator.Course {
	c, place := actuator.Course{At: p.Last.At}, p.Last.Place
	for i := 0; p.Moving && i < 2; i++ {
		state := p.Axes[i].State
		place[i], c.Velocity[i], c.Acceleration[i] = state[0], actuator.Speed(state[1]), actuator.Acceleration(state[2])
	}
	c.Pose = actuator.Pose{Pan: actuator.Angle(place[0]), Tilt: actuator.Angle(place[1])}
	return c
}
