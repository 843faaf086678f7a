package pca9685

import (
	"cmp"
	"fmt"

	"example.org/saccade/actuator/servo"
)

// Opts describes how a head is wired to the chip.
type Opts struct {
	Address  Address
	Channels Channels
	// Pulses assume the chip's nominal 25 MHz. Real ones are up to 8% off.
	Pulses servo.Bounds
}

// DefaultOpts suits an unstrapped board with servos on its first two channels.
var DefaultOpts = Opts{Address: 0x40, Channels: Channels{0, 1}, Pulses: servo.DefaultBounds}

// Check reports whether New would accept the options.
func (o Opts) Check() error { return cmp.Or(o.Address.Check(), o.Channels.Check(), o.Pulses.Check()) }

// Address is the chip's on the bus.
type Address uint16

// Check reports whether the chip's six straps can give the address.
func (a Address) Check() error {
	if a < 0x40 || a > 0x7F {
		return fmt.Errorf("address %#x must be from 0x40 to 0x7f", a)
	}
	return nil
}

// Channels are the chip's outputs for the first motor and the second.
type Channels [2]int

// Check reports whether the chip has both, and they differ.
func (c Channels) Check() error {
	if min(c[0], c[1]) < 0 || max(c[0], c[1]) >= channels || c[0] == c[1] {
		return fmt.Errorf("channels %d and %d must differ and be from 0 to %d", c[0], c[1], channels-1)
	}
	return nil
}
