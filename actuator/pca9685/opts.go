package pca9685

import (
	"fmt"
	"time"

	"periph.io/x/conn/v3/physic"
)

// No hobby servo takes pulses outside these bounds, so neither does an Axis.
const (
	ShortestPulse = 400 * time.Microsecond
	LongestPulse  = 2600 * time.Microsecond
)

// Axis says where one servo is plugged in and how angles become its pulses.
//
// Widths assume the chip's nominal 25 MHz. Real ones are up to 8% off, which
// Centre and PerDegree absorb.
type Axis struct {
	// Channel is the chip's output, 0 to 15.
	Channel int
	// Reversed means that a longer pulse turns the head left or down.
	Reversed bool
	// Centre is the pulse for straight ahead.
	Centre time.Duration
	// PerDegree is the change in the pulse that turns the servo one degree.
	PerDegree time.Duration
	// MinPulse and MaxPulse bound every pulse, whatever the angle.
	MinPulse, MaxPulse time.Duration
}

// Opts describes how a head is wired to the chip.
type Opts struct {
	// Address is the chip's on the bus, 0x40 to 0x7F.
	Address   uint16
	Pan, Tilt Axis
}

// DefaultOpts suits an unstrapped board and servos that turn 180° between 500
// and 2500 µs. Kits differ in the order of the channels and in direction.
var DefaultOpts = Opts{Address: 0x40, Pan: defaultAxis(0), Tilt: defaultAxis(1)}

func defaultAxis(channel int) Axis {
	return Axis{
		Channel:   channel,
		Centre:    1500 * time.Microsecond,
		PerDegree: 2000 * time.Microsecond / 180,
		MinPulse:  500 * time.Microsecond,
		MaxPulse:  2500 * time.Microsecond,
	}
}

// Pulse returns the pulse for an angle, and whether it gets there: if not, the
// pulse is MinPulse or MaxPulse.
func (a Axis) Pulse(angle physic.Angle) (pulse time.Duration, reaches bool) {
	offset := float64(angle) / float64(physic.Degree) * float64(a.PerDegree)
	if a.Reversed {
		offset = -offset
	}
	want := float64(a.Centre) + offset
	got := min(max(want, float64(a.MinPulse)), float64(a.MaxPulse))
	return time.Duration(got), got == want
}

// ticks returns the count nearest to the angle's pulse that stays in bounds.
func (a Axis) ticks(angle physic.Angle) uint16 {
	pulse, _ := a.Pulse(angle)
	nearest, fewest, most := (pulse+tick/2)/tick, (a.MinPulse+tick-1)/tick, a.MaxPulse/tick
	return uint16(min(max(nearest, fewest), most))
}

// Check reports whether New would accept the options.
func (o Opts) Check() error {
	if o.Address < 0x40 || o.Address > 0x7F {
		return fmt.Errorf("pca9685: address %#x must be from 0x40 to 0x7f", o.Address)
	}
	if o.Pan.Channel == o.Tilt.Channel {
		return fmt.Errorf("pca9685: pan and tilt are both on channel %d; give each its own", o.Pan.Channel)
	}
	if err := o.Pan.check("pan"); err != nil {
		return err
	}
	return o.Tilt.check("tilt")
}

func (a Axis) check(name string) error {
	switch {
	case a.Channel < 0 || a.Channel >= channels:
		return fmt.Errorf("pca9685: %s channel %d must be from 0 to %d", name, a.Channel, channels-1)
	case a.PerDegree <= 0:
		return fmt.Errorf("pca9685: %s pulse per degree %v must be positive", name, a.PerDegree)
	case a.MinPulse < ShortestPulse || a.MaxPulse > LongestPulse || a.MaxPulse < a.MinPulse+tick:
		return fmt.Errorf("pca9685: %s minimum and maximum pulse, %v and %v, must be in rising order between %v and %v",
			name, a.MinPulse, a.MaxPulse, ShortestPulse, LongestPulse)
	case a.Centre < a.MinPulse || a.Centre > a.MaxPulse:
		return fmt.Errorf("pca9685: %s centre %v must lie between the minimum and maximum pulse, %v and %v",
			name, a.Centre, a.MinPulse, a.MaxPulse)
	}
	return nil
}
