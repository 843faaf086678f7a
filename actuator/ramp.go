package actuator

import "math"

// ramp turns one axis's goal into setpoints, one an interval, that keep within the
// limits. A servo has no other throttle. All is in degrees and seconds.
type ramp struct {
	low, high, play         float64 // play is half the backlash
	maxSpeed, maxChange, dt float64 // maxChange is that of the speed in an interval

	setpoint, speed float64
	head            float64 // where the gears will leave the head at that setpoint
}

func newRamp(a Axis, o Opts, dt float64) ramp {
	return ramp{
		low: InDegrees(a.Min), high: InDegrees(a.Max), play: InDegrees(a.Backlash) / 2,
		maxSpeed: float64(o.MaxSpeed), maxChange: float64(o.MaxAcceleration) * dt, dt: dt,
	}
}

// jump puts the ramp at a goal, as a servo's first pulse does.
func (r ramp) jump(goal float64) ramp {
	r.setpoint, r.speed = clamp(goal, r.low, r.high), 0
	r.head = r.setpoint
	return r
}

// next returns the ramp an interval later, on its way to a goal that moves at some speed.
func (r ramp) next(goal, speed float64) ramp {
	const arrived = 1e-6
	aim := r.setpoint
	if way := goal - r.head; math.Abs(way) > arrived {
		aim = goal + math.Copysign(r.play, way)
	}
	if aim <= r.low || aim >= r.high {
		aim, speed = clamp(aim, r.low, r.high), 0
	}
	gap := aim - r.setpoint - speed*r.dt
	want := speed + math.Copysign(r.braking(math.Abs(gap)), gap)
	want = clamp(want, -min(r.maxSpeed, r.braking(r.setpoint-r.low)), min(r.maxSpeed, r.braking(r.high-r.setpoint)))
	if r.speed = clamp(want, r.speed-r.maxChange, r.speed+r.maxChange); math.Abs(r.speed*r.dt) < arrived {
		r.speed = 0
	}
	r.setpoint = clamp(r.setpoint+r.speed*r.dt, r.low, r.high)
	r.head = clamp(r.head, r.setpoint-r.play, r.setpoint+r.play)
	return r
}

// braking returns the highest speed from which whole intervals of braking end at a
// distance. It keeps half the limit for the last of them: a servo would ignore a
// last step that is smaller than its dead band.
func (r ramp) braking(distance float64) float64 {
	way := distance / (r.maxChange * r.dt) // in the longest steps from which it can stop
	steps := max(math.Ceil((math.Sqrt(9+16*way)-3)/2-1e-9), 1)
	return r.maxChange * min(way/steps+(steps-1)/4, way-(steps-1)/2)
}
