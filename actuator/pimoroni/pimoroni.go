// Package pimoroni drives Pimoroni's Pan-Tilt HAT, whose microcontroller makes
// the pulses. Motor 0 is the board's servo 1. It has run only against the
// emulator in pimoronitest.
//
// The registers are those that the maker's library uses:
// https://github.com/pimoroni/pantilt-hat
package pimoroni

import (
	"fmt"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator/servo"
)

// Address is the HAT's on the bus. It cannot be changed.
const Address = 0x15

// interval is one frame of the pulses, to spare the firmware.
const interval = 20 * time.Millisecond

// travel is what the maker gives for ±90°.
var travel = servo.Bounds{Min: 575 * time.Microsecond, Max: 2325 * time.Microsecond}

// Opts describes the servos on the HAT.
type Opts struct {
	// Pulses can narrow the maker's 575 to 2325 µs, and cannot widen them.
	Pulses servo.Bounds
}

// DefaultOpts allows the maker's whole range.
var DefaultOpts = Opts{Pulses: servo.DefaultBounds}

// New finds the HAT and changes nothing in it. The caller keeps the bus and closes it.
func New(bus i2c.Bus, opts Opts) (*servo.Driver, error) {
	if err := opts.Pulses.Check(); err != nil {
		return nil, fmt.Errorf("pimoroni: %w", err)
	}
	// The firmware can be deaf for a while: the maker's library waits as long.
	h := &hat{conn: i2c.Dev{Bus: bus, Addr: Address}, retrier: servo.Retrier{Tries: 10, Pause: 10 * time.Millisecond}}
	if err := h.find(); err != nil {
		return nil, fmt.Errorf("pimoroni: nothing answers at %#x on %v (%w); "+
			"check that the HAT is seated, and that i2cdetect shows %x", Address, bus, err, Address)
	}
	return servo.NewDriver(h, servo.Spec{
		Name:    fmt.Sprintf("pimoroni on %v", bus),
		Remedy:  "check that the HAT is seated, and that the Pi's supply can feed the servos too",
		Retrier: &h.retrier,
		Scale: servo.Scale{
			Centre: (travel.Min + travel.Max) / 2, HalfTurn: travel.Max - travel.Min,
			Step: time.Microsecond, Bounds: opts.Pulses.Within(travel),
		},
		Interval: interval,
	}), nil
}
