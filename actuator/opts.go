package actuator

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"periph.io/x/conn/v3/physic"
)

// Range is the travel of one axis, both ends included.
type Range struct{ Min, Max physic.Angle }

// Clamp returns the angle in the range that is nearest to a.
func (r Range) Clamp(a physic.Angle) physic.Angle { return min(max(a, r.Min), r.Max) }

// Speed is how fast an axis turns, in degrees a second.
type Speed float64

// Acceleration is in degrees a second, each second.
type Acceleration float64

// Axis describes pan or tilt.
type Axis struct {
	// Range is the travel limits.
	Range
	// Centre is the motor's own angle for straight ahead.
	Centre physic.Angle
	// Reversed means that a larger angle of the motor turns the head left, or down.
	Reversed bool
	// Gain is how many degrees the head turns for one of the motor's.
	Gain float64
	// Backlash is the play in the gears, which each move makes up for.
	Backlash physic.Angle
	// Speed is what the motor reaches under load. It is for the estimates, and limits nothing.
	Speed Speed
}

// Opts describes a head.
type Opts struct {
	Pan, Tilt Axis
	// Swapped means that the driver's first motor tilts and its second pans.
	Swapped bool
	// MaxSpeed and MaxAcceleration limit every move of each axis.
	MaxSpeed        Speed
	MaxAcceleration Acceleration
	// Latency is the time from a command until the motion starts, by the frames'
	// time stamps. Where those are times of arrival, it includes the camera's.
	Latency time.Duration
	// Settle is how long the head shakes after it arrives.
	Settle time.Duration
	// Clock is the one that also stamps the frames. Nil means the real one.
	Clock Clock
}

// DefaultOpts suits an uncalibrated kit of micro servos. The tightest travel that
// a common kit's maker gives is 30° of tilt, and a servo board's clock can be 10°
// off. Pan gets no more, because the two plugs may be swapped. The long settling
// time allows for a slower head or camera.
var DefaultOpts = Opts{
	Pan: defaultAxis, Tilt: defaultAxis,
	MaxSpeed: 400, MaxAcceleration: 20000,
	Latency: 100 * time.Millisecond, Settle: 400 * time.Millisecond,
}

var defaultAxis = Axis{Min: -20 * physic.Degree, Max: 20 * physic.Degree, Gain: 1, Speed: 300}

// Clamp returns the pose nearest to p within the travel limits.
func (o Opts) Clamp(p Pose) Pose { return Pose{Pan: o.Pan.Clamp(p.Pan), Tilt: o.Tilt.Clamp(p.Tilt)} }

// Motor returns the motor's own angle for one of the head's.
func (a Axis) Motor(head physic.Angle) physic.Angle {
	if a.Reversed {
		head = -head
	}
	return a.Centre + Angle(InDegrees(head)/a.Gain)
}

// Angles returns the motors' own angles for a pose.
func (o Opts) Angles(p Pose) Angles {
	if o.Swapped {
		return Angles{o.Tilt.Motor(p.Tilt), o.Pan.Motor(p.Pan)}
	}
	return Angles{o.Pan.Motor(p.Pan), o.Tilt.Motor(p.Tilt)}
}

// Check reports whether New would accept the options for a driver.
func (o Opts) Check(driver Traits) error {
	switch {
	case !positive(float64(o.MaxSpeed)) || !positive(float64(o.MaxAcceleration)):
		return errors.New("actuator: the limits of speed and acceleration must be finite and above 0")
	case o.Latency < 0 || o.Latency > maxLatency || o.Settle < 0 || o.Settle > maxLatency:
		return fmt.Errorf("actuator: latency and settling time must be from 0 to %v", maxLatency)
	case driver.Interval <= 0:
		return errors.New("actuator: the driver's interval must be above 0")
	}
	pan, tilt := driver.Reach[0], driver.Reach[1]
	if o.Swapped {
		pan, tilt = tilt, pan
	}
	return cmp.Or(o.Pan.check("pan", pan), o.Tilt.check("tilt", tilt))
}

func (a Axis) check(name string, reach Range) error {
	const halfTurn = 180 * physic.Degree
	switch {
	case a.Min < -halfTurn || a.Min > a.Max || a.Max > halfTurn:
		return fmt.Errorf("actuator: %s limits %v to %v must be in rising order and within 180° of straight ahead", name, a.Min, a.Max)
	case !positive(a.Gain) || !positive(float64(a.Speed)) || a.Backlash < 0:
		return fmt.Errorf("actuator: %s gain and speed must be finite and above 0, and backlash not negative", name)
	}
	// The head would believe itself somewhere that it never got to.
	for _, limit := range []physic.Angle{a.Min, a.Max} {
		if motor := a.Motor(limit); reach.Clamp(motor) != motor {
			return fmt.Errorf("actuator: %s goes to %.1f°, which is %.1f° of a motor that reaches from %.1f° to %.1f°; narrow the limits, or calibrate again",
				name, InDegrees(limit), InDegrees(motor), InDegrees(reach.Min), InDegrees(reach.Max))
		}
	}
	return nil
}

func positive(x float64) bool { return x > 0 && finite(x) }
