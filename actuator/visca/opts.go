package visca

import (
	"cmp"
	"fmt"
	"math"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
)

// Opts describes a camera. Motor 0 is its pan and motor 1 its tilt.
type Opts struct {
	// CountsPerDegree is the scale of its positions, which differs by model. Zero
	// is that of a Sony that is known, or else 14.4.
	CountsPerDegree float64
	// Reach is narrowed to that of a Sony that is known.
	Reach [2]actuator.Range
	// FullSpeed is how fast it turns at its highest speed code. Zero is that of a
	// Sony that is known, or else 100.
	FullSpeed actuator.Speed
	// MaxSpeed is the fastest that it should turn.
	MaxSpeed actuator.Speed
	// LocalPort is the UDP port to send from and listen on. Zero finds one that
	// the camera answers to: any, or else the number of its own.
	LocalPort uint16
}

// DefaultOpts suits a common conference camera or a Sony.
var DefaultOpts = Opts{
	Reach: [2]actuator.Range{
		{Min: -170 * physic.Degree, Max: 170 * physic.Degree},
		{Min: -90 * physic.Degree, Max: 90 * physic.Degree},
	},
	MaxSpeed: 100,
}

// Check reports whether New would accept the options.
func (o Opts) Check() error {
	o = o.fitted(identity{}.model())
	for _, x := range []float64{o.CountsPerDegree, float64(o.FullSpeed), float64(o.MaxSpeed)} {
		if !(x > 0 && x <= math.MaxFloat64) {
			return fmt.Errorf("%v counts a degree, a full speed of %v and a maximum of %v must all be finite and above 0",
				o.CountsPerDegree, o.FullSpeed, o.MaxSpeed)
		}
	}
	for _, reach := range o.Reach {
		low, high := actuator.InDegrees(reach.Min), actuator.InDegrees(reach.Max)
		if low > high || max(-low, high)*o.CountsPerDegree > math.MaxInt16 {
			return fmt.Errorf("a reach from %.1f° to %.1f° must be in rising order and, at %v counts a degree, within ±%d counts",
				low, high, o.CountsPerDegree, math.MaxInt16)
		}
	}
	return nil
}

// fitted returns the options with the model's figures where they have none, and within its reach.
func (o Opts) fitted(m model) Opts {
	o.CountsPerDegree, o.FullSpeed = cmp.Or(o.CountsPerDegree, m.countsPerDegree), cmp.Or(o.FullSpeed, actuator.Speed(m.fullSpeed))
	if m.pan == 0 {
		return o
	}
	degrees := func(own float64) physic.Angle {
		return actuator.Angle(min(own*(m.countsPerDegree/o.CountsPerDegree), math.MaxInt16))
	}
	for motor, own := range []actuator.Range{{Min: -degrees(m.pan), Max: degrees(m.pan)}, {Min: -degrees(m.down), Max: degrees(m.up)}} {
		o.Reach[motor] = actuator.Range{Min: own.Clamp(o.Reach[motor].Min), Max: own.Clamp(o.Reach[motor].Max)}
	}
	return o
}

func (o Opts) position(angles actuator.Angles) position {
	var p position
	for motor, angle := range angles {
		p[motor] = int16(math.Round(actuator.InDegrees(o.Reach[motor].Clamp(angle)) * o.CountsPerDegree))
	}
	return p
}

func (o Opts) pose(p position) actuator.Pose {
	angle := func(counts int16) physic.Angle { return actuator.Angle(float64(counts) / o.CountsPerDegree) }
	return actuator.Pose{Pan: angle(p[0]), Tilt: angle(p[1])}
}

// speeds returns the highest codes that keep within MaxSpeed, or else the
// slowest, taking speed to be in proportion to the code.
func (o Opts) speeds() speeds {
	codes := speeds{0x18, 0x14} // the highest that most cameras take
	for motor, top := range codes {
		codes[motor] = byte(max(float64(top)*min(float64(o.MaxSpeed/o.FullSpeed), 1), 1))
	}
	return codes
}
