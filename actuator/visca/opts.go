package visca

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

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

// identity is what a camera says that it is. Other makers put other things in these bytes.
type identity struct{ vendor, product uint16 }

const sony = 0x0001

// sonyPause is the 200 ms of Sony's command lists, with a little to spare.
const sonyPause = 220 * time.Millisecond

// model is what a camera's manual would tell.
type model struct {
	countsPerDegree float64
	fullSpeed       float64 // degrees a second
	// pan is the degrees either way, and up and down are those of a camera that is
	// not flipped. They are zero if unknown.
	pan, up, down float64
	// oneSpeed means that a move has one speed code for both axes.
	oneSpeed bool
	pause    time.Duration
}

// model returns the figures of Sony's command lists, or else a common conference camera's.
func (id identity) model() model {
	m := model{countsPerDegree: 14.4, fullSpeed: 100}
	if id.vendor != sony {
		return m
	}
	is := func(products ...uint16) bool { return slices.Contains(products, id.product) }
	switch {
	case is(0x0511): // SRG-120DH
		m = model{countsPerDegree: 51.2, fullSpeed: 302, pan: 100, up: 25, down: 25}
	case is(0x0513, 0x0516): // SRG-300H, SRG-300SE
		m = model{countsPerDegree: 51.2, fullSpeed: 101, pan: 170, up: 90, down: 20}
	case is(0x051C, 0x051D, 0x0617, 0x0618, 0x061A, 0x061B, 0x061C), // the BRC-X400 and SRG-X400 family
		is(0x061F, 0x0620, 0x0621, 0x0622): // SRG-X40UH, H40UH, A40, A12
		m = model{countsPerDegree: 51.2, fullSpeed: 101, pan: 170, up: 90, down: 20, oneSpeed: true}
	}
	m.pause = sonyPause
	return m
}
