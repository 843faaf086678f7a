package calibrate

import (
	"fmt"
	"math"

	"example.org/saccade/actuator"
)

// Limits are an owner's limits of travel, which calibration keeps to.
type Limits struct {
	// Each axis has them as its Range, with the mounting that its settings give it.
	Pan, Tilt actuator.Axis
	// Measured says that the mounting is from an earlier calibration, and so can be trusted.
	Measured bool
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

// room returns how far either motor may go from a start, before it is known which is which.
func (l *Limits) room(start float64) (float64, error) {
	const least, mostGain = 5, 1.5 // that of a servo that turns 270°
	room := math.Inf(1)
	if l == nil {
		return room, nil
	}
	for i, a := range [2]actuator.Axis{l.Pan, l.Tilt} {
		typed := a.Range
		if nearer := min(-a.Min, a.Max); !l.Measured { // it may turn either way
			a.Min, a.Max, a.Gain = -max(nearer, 0), max(nearer, 0), max(a.Gain, mostGain)
		}
		own := spanOf(a)
		if room = min(room, start-own.low, own.high-start); room < least {
			return 0, fmt.Errorf("head.%s's limits of %g° to %g° leave too little room: each motor must turn %d° either way from calibration.start_deg = %g, "+
				"before it is known how far that turns the head; free the head and widen them while you calibrate",
				[2]string{"pan", "tilt"}[i], actuator.InDegrees(typed.Min), actuator.InDegrees(typed.Max), least, start)
		}
	}
	return room, nil
}

// spans returns the limits as each motor's angles, once the geometry is known.
func (l *Limits) spans(g *geometry) [2]span {
	const doubt = 1.03 // of the gain, from so short a survey
	spans := unbounded
	if l == nil {
		return spans
	}
	for motor := range spans {
		a := l.Pan
		if motor != g.pan {
			a.Range, a.Centre = l.Tilt.Range, actuator.Angle(g.level)
		}
		a.Reversed, a.Gain = g.sign[motor] < 0, doubt*g.gain[motor]
		spans[motor] = spanOf(a)
	}
	return spans
}
