package actuator

import (
	"errors"
	"fmt"
	"time"

	"periph.io/x/conn/v3/physic"
)

// Range is the travel of one axis, both ends included.
type Range struct{ Min, Max physic.Angle }

func (r Range) clamp(a physic.Angle) physic.Angle { return min(max(a, r.Min), r.Max) }

func (r Range) check(axis string) error {
	const halfTurn = 180 * physic.Degree
	if r.Min < -halfTurn || r.Min > r.Max || r.Max > halfTurn {
		return fmt.Errorf("actuator: %s limits %v to %v must be in rising order and within 180° of straight ahead",
			axis, r.Min, r.Max)
	}
	return nil
}

// Speed is how fast an axis turns.
type Speed float64

// DegreePerSecond is the unit of Speed.
const DegreePerSecond Speed = 1

func (s Speed) timeFor(a physic.Angle) time.Duration {
	return time.Duration(degrees(a) / float64(s) * float64(time.Second))
}

func (s Speed) angleIn(d time.Duration) physic.Angle { return angle(float64(s) * d.Seconds()) }

// Opts describes a head. Speed, Delay and Settle say how it behaves, for the
// estimates; they do not slow it down.
type Opts struct {
	// Pan and Tilt are the travel limits.
	Pan, Tilt Range
	// Speed is that of each axis under load.
	Speed Speed
	// Delay is the time from a command to the start of the motion.
	Delay time.Duration
	// Settle is how long the head shakes after it arrives.
	Settle time.Duration
	// Now is the clock that also stamps the frames. Nil means time.Now.
	Now func() time.Time
}

// DefaultOpts suits an uncalibrated kit of micro servos. The tightest travel
// that a common kit's maker gives is 30° of tilt, and pan gets no more because
// the two plugs may be swapped.
var DefaultOpts = Opts{
	Pan:    Range{Min: -30 * physic.Degree, Max: 30 * physic.Degree},
	Tilt:   Range{Min: -30 * physic.Degree, Max: 30 * physic.Degree},
	Speed:  300 * DegreePerSecond,
	Delay:  30 * time.Millisecond,
	Settle: 50 * time.Millisecond,
}

// Clamp returns the pose nearest to p within the travel limits.
func (o Opts) Clamp(p Pose) Pose {
	return Pose{Pan: o.Pan.clamp(p.Pan), Tilt: o.Tilt.clamp(p.Tilt)}
}

func (o Opts) check() error {
	if err := o.Pan.check("pan"); err != nil {
		return err
	}
	if err := o.Tilt.check("tilt"); err != nil {
		return err
	}
	if !finite(float64(o.Speed)) || o.Speed < DegreePerSecond {
		return fmt.Errorf("actuator: speed %v must be finite and at least 1 degree a second", o.Speed)
	}
	if o.Delay < 0 || o.Settle < 0 {
		return errors.New("actuator: delay and settling time must not be negative")
	}
	return nil
}
