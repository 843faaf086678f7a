// Package servo is what the drivers of hobby servos share: how angles become
// pulses, which pulses need writing, and how faults are retried. A driver
// supplies a Board.
package servo

import (
	"fmt"
	"math"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
)

// Bounds are the shortest and the longest pulse that may be put out.
type Bounds struct{ Min, Max time.Duration }

var (
	// DefaultBounds are the half turn of most hobby servos.
	DefaultBounds = Bounds{Min: 500 * time.Microsecond, Max: 2500 * time.Microsecond}
	// Widest is as much as any hobby servo takes.
	Widest = Bounds{Min: 400 * time.Microsecond, Max: 2600 * time.Microsecond}
	// Narrowest keeps every board's centre in bounds.
	Narrowest = Bounds{Min: 1400 * time.Microsecond, Max: 1600 * time.Microsecond}
)

// Check reports whether the bounds lie between Narrowest and Widest.
func (b Bounds) Check() error {
	if b.Within(Widest) != b || Narrowest.Within(b) != Narrowest {
		return fmt.Errorf("pulses from %v to %v: the shortest must be from %v to %v, and the longest from %v to %v",
			b.Min, b.Max, Widest.Min, Narrowest.Min, Narrowest.Max, Widest.Max)
	}
	return nil
}

// Within returns the pulses that both bounds allow.
func (b Bounds) Within(other Bounds) Bounds {
	return Bounds{Min: max(b.Min, other.Min), Max: min(b.Max, other.Max)}
}

// Scale turns a servo's nominal angles into a board's pulses.
type Scale struct {
	// Centre is the pulse for 0°.
	Centre time.Duration
	// HalfTurn is the change in the pulse over 180°.
	HalfTurn time.Duration
	// Step is the board's resolution.
	Step   time.Duration
	Bounds Bounds
}

// Standard returns the scale that most hobby servos are sold with.
func Standard(step time.Duration, bounds Bounds) Scale {
	return Scale{Centre: 1500 * time.Microsecond, HalfTurn: 2000 * time.Microsecond, Step: step, Bounds: bounds}
}

// Reach returns the angles that the bounds allow.
func (s Scale) Reach() actuator.Range {
	angle := func(pulse time.Duration) physic.Angle {
		return actuator.Angle(180 * float64(pulse-s.Centre) / float64(s.HalfTurn))
	}
	return actuator.Range{Min: angle(s.Bounds.Min), Max: angle(s.Bounds.Max)}
}

// Pulse returns the whole number of steps in bounds that is nearest to the angle.
func (s Scale) Pulse(angle physic.Angle) time.Duration {
	exact := float64(s.Centre) + actuator.InDegrees(angle)/180*float64(s.HalfTurn)
	nearest := int64(math.Round(exact / float64(s.Step)))
	fewest, most := int64((s.Bounds.Min+s.Step-1)/s.Step), int64(s.Bounds.Max/s.Step)
	return time.Duration(min(max(nearest, fewest), most)) * s.Step
}
