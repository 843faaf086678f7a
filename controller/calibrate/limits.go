package calibrate

import (
	"fmt"
	"math"

	"example.org/saccade/actuator"
)

// Limits are an owner's limits of travel, which calibration keeps to.
type Limits struct {
	// Each axis has them as its Range, and both need one. The other fields say how it is
	// thought to be mounted, and may be left zero unless Measured is set.
	Pan, Tilt actuator.Axis
	// Measured says that the mounting is from an earlier calibration, and so can be trusted.
	Measured bool
	// Upright says that the picture's orientation has been seen to. Otherwise left may be
	// right and up down, so the nearer limit holds on both sides.
	Upright bool
	// KeepAhead keeps pan's straight ahead where it is, as its limits count from there.
	KeepAhead bool
}

// span is a range of a motor's own angles.
type span struct{ low, high float64 }

var unbounded = [2]span{{math.Inf(-1), math.Inf(1)}, {math.Inf(-1), math.Inf(1)}}

func (s span) clamp(angle float64) float64 { return min(max(angle, s.low), s.high) }

// spanOf returns the motor's angles for an axis's range.
func spanOf(a actuator.Axis) span {
	x, y := actuator.InDegrees(a.Motor(a.Min)), actuator.InDegrees(a.Motor(a.Max))
	return span{min(x, y), max(x, y)}
}

// symmetric returns the part of a range that is also in its mirror image.
func symmetric(r actuator.Range) actuator.Range {
	nearer := max(min(-r.Min, r.Max), 0)
	return actuator.Range{Min: -nearer, Max: nearer}
}

// safeSpan returns the angles that either motor may have, before it is known which is which.
func (l *Limits) safeSpan() span {
	const mostGain = 1.5 // that of a servo that turns 270°
	safe := unbounded[0]
	if l == nil {
		return safe
	}
	for _, a := range [2]actuator.Axis{l.Pan, l.Tilt} {
		if !l.Measured {
			a.Range, a.Gain = symmetric(a.Range), max(a.Gain, mostGain)
		}
		own := spanOf(a)
		safe = span{max(safe.low, own.low), min(safe.high, own.high)}
	}
	return safe
}

// StartWithin returns the start that is nearest to a kit's usual one, and has most room
// within both the limits and the angles at which that kit's motors are free.
func (l *Limits) StartWithin(usual, low, high float64) float64 {
	const ample = 10
	safe := l.safeSpan()
	low, high = max(low, safe.low), min(high, safe.high)
	if low > high {
		return usual // which is refused
	}
	room := min(ample, (high-low)/2)
	return span{low + room, high - room}.clamp(usual)
}

// room returns how far either motor may go from a start.
func (l *Limits) room(start float64) (float64, error) {
	const least = 5
	safe := l.safeSpan()
	room := min(start-safe.low, safe.high-start)
	if room < least {
		return 0, fmt.Errorf("your limits leave too little room: until it is known which motor is which and how far it turns, they allow both "+
			"only from %.0f° to %.0f° of their own, and each must turn %d° either way from %g°; name the kit with --preset, "+
			"change calibration.start_deg, or unhook what is in the way and widen min_deg and max_deg while you calibrate", safe.low, safe.high, least, start)
	}
	return room, nil
}

// spans returns the limits as each motor's angles, once the geometry is known.
func (l *Limits) spans(g *geometry) [2]span {
	const doubt = 1.03 // of the gain, from so few steps
	spans := unbounded
	if l == nil {
		return spans
	}
	for motor := range spans {
		a := l.Pan
		if motor != g.pan {
			a.Range, a.Centre = l.Tilt.Range, actuator.Angle(g.level)
		}
		if !l.Upright {
			a.Range = symmetric(a.Range)
		}
		a.Reversed, a.Gain = g.sign[motor] < 0, doubt*g.gain[motor]
		spans[motor] = spanOf(a)
	}
	return spans
}
