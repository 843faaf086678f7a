package config

import (
	"cmp"
	"fmt"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
)

// PCA9685 is the [pca9685] section: where the chip is and how the servos are
// wired to it.
type PCA9685 struct {
	Bus     int    `toml:"bus"` // for i2cbus.Open
	Address uint16 `toml:"address"`
	Pan     Servo  `toml:"pan"`
	Tilt    Servo  `toml:"tilt"`
}

// Servo is a pca9685.Axis with its pulses in microseconds.
type Servo struct {
	Channel  int     `toml:"channel"`
	Reversed bool    `toml:"reversed"`
	Centre   float64 `toml:"centre_us"`
	Gain     float64 `toml:"gain_us_per_deg"`
	MinPulse float64 `toml:"min_pulse_us"`
	MaxPulse float64 `toml:"max_pulse_us"`
}

func defaultPCA9685() PCA9685 {
	const headerBus = 1 // pins 3 and 5 of a Raspberry Pi
	opts := pca9685.DefaultOpts
	return PCA9685{Bus: headerBus, Address: opts.Address, Pan: servoOf(opts.Pan), Tilt: servoOf(opts.Tilt)}
}

// Opts returns the section as options for pca9685.New.
func (p PCA9685) Opts() pca9685.Opts {
	return pca9685.Opts{Address: p.Address, Pan: p.Pan.axis(), Tilt: p.Tilt.axis()}
}

func (p PCA9685) check(head actuator.Opts) error {
	// Numbers are bounded first, since NaN has no conversion to a duration.
	if err := cmp.Or(within("pca9685.bus", p.Bus, 0, 255), p.Pan.check("pan"), p.Tilt.check("tilt")); err != nil {
		return err
	}
	return cmp.Or(p.Opts().Check(), p.Pan.checkReach("pan", head.Pan), p.Tilt.checkReach("tilt", head.Tilt))
}

func servoOf(a pca9685.Axis) Servo {
	return Servo{
		Channel:  a.Channel,
		Reversed: a.Reversed,
		Centre:   micros(a.Centre),
		Gain:     micros(a.PerDegree),
		MinPulse: micros(a.MinPulse),
		MaxPulse: micros(a.MaxPulse),
	}
}

func (s Servo) axis() pca9685.Axis {
	return pca9685.Axis{
		Channel:   s.Channel,
		Reversed:  s.Reversed,
		Centre:    scaled(s.Centre, time.Microsecond),
		PerDegree: scaled(s.Gain, time.Microsecond),
		MinPulse:  scaled(s.MinPulse, time.Microsecond),
		MaxPulse:  scaled(s.MaxPulse, time.Microsecond),
	}
}

func (s Servo) check(axis string) error {
	section := "pca9685." + axis
	shortest, longest := micros(pca9685.ShortestPulse), micros(pca9685.LongestPulse)
	return cmp.Or(
		within(section+".centre_us", s.Centre, shortest, longest),
		within(section+".gain_us_per_deg", s.Gain, 1, 100),
		within(section+".min_pulse_us", s.MinPulse, shortest, longest),
		within(section+".max_pulse_us", s.MaxPulse, shortest, longest),
	)
}

// checkReach refuses travel that the pulse bounds would cut short: the head
// would believe itself somewhere that it never got to.
func (s Servo) checkReach(axis string, travel actuator.Range) error {
	for _, limit := range []physic.Angle{travel.Min, travel.Max} {
		if _, reaches := s.axis().Pulse(limit); !reaches {
			return fmt.Errorf("head.%s goes to %.4g degrees, which needs a pulse outside %v to %v µs; "+
				"narrow its limits or correct pca9685.%s", axis, counted(limit, physic.Degree), s.MinPulse, s.MaxPulse, axis)
		}
	}
	return nil
}
