// Package pimoroni drives Pimoroni's Pan-Tilt HAT, whose microcontroller makes
// the pulses. Motor 0 is the board's servo 1. It has run only against the
// emulator in pimoronitest.
//
// The registers are those that the maker's library uses:
// https://github.com/pimoroni/pantilt-hat
package pimoroni

import (
	"encoding/binary"
	"fmt"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator/servo"
)

// Address is the HAT's on the bus. It cannot be changed.
const Address = 0x15

const (
	regConfig  = 0x00
	bothServos = 0x03 // in regConfig, whose other bits are the lights'
)

// regPulse holds a pulse in microseconds, low byte first.
var regPulse = [2]byte{0x01, 0x03}

// travel is what the maker gives for ±90°.
var travel = servo.Bounds{Min: 575 * time.Microsecond, Max: 2325 * time.Microsecond}

// Opts describes the servos on the HAT.
type Opts struct {
	// Pulses can narrow the maker's 575 to 2325 µs, and cannot widen them.
	Pulses servo.Bounds
}

// DefaultOpts allows the maker's whole range.
var DefaultOpts = Opts{Pulses: servo.DefaultBounds}

// New finds the HAT and writes nothing to it. The caller keeps the bus and closes it.
func New(bus i2c.Bus, opts Opts) (*servo.Driver, error) {
	if err := opts.Pulses.Check(); err != nil {
		return nil, fmt.Errorf("pimoroni: %w", err)
	}
	// The firmware can be deaf for a while: the maker's library waits as long.
	h := &hat{conn: i2c.Dev{Bus: bus, Addr: Address}, retrier: servo.Retrier{Tries: 10, Pause: 10 * time.Millisecond}}
	if _, err := h.config(); err != nil {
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
		Interval: 20 * time.Millisecond, // one frame, to spare the firmware
	}), nil
}

// hat implements servo.Board.
type hat struct {
	conn    i2c.Dev
	retrier servo.Retrier
}

// Start enables the servos last, since the pulse registers may hold anything.
func (h *hat) Start(pulses servo.Pulses) error {
	config, err := h.config()
	if err != nil {
		return err
	}
	for motor, pulse := range pulses {
		if err := h.Change(motor, pulse); err != nil {
			return err
		}
	}
	// A reset since the first write would otherwise be enabled.
	if err := h.expectPulse(0, pulses[0]); err != nil {
		return err
	}
	return h.tx([]byte{regConfig, config | bothServos}, nil)
}

// Change writes one servo: the firmware is not known to take a burst across both.
func (h *hat) Change(motor int, pulse time.Duration) error {
	return h.tx(binary.LittleEndian.AppendUint16([]byte{regPulse[motor]}, uint16(pulse.Microseconds())), nil)
}

func (h *hat) Running() error {
	config, err := h.config()
	if err == nil && config&bothServos != bothServos {
		return servo.ErrReset
	}
	return err
}

func (h *hat) Holds(pulses servo.Pulses) error {
	for motor, pulse := range pulses {
		if err := h.expectPulse(motor, pulse); err != nil {
			return err
		}
	}
	return h.Running()
}

func (h *hat) Stop() error {
	config, err := h.config()
	if err != nil {
		return err
	}
	return h.tx([]byte{regConfig, config &^ bothServos}, nil)
}

func (h *hat) config() (byte, error) {
	var config [1]byte
	err := h.tx([]byte{regConfig}, config[:])
	return config[0], err
}

func (h *hat) expectPulse(motor int, want time.Duration) error {
	var word [2]byte
	err := h.tx([]byte{regPulse[motor]}, word[:])
	if err == nil && int64(binary.LittleEndian.Uint16(word[:])) != want.Microseconds() {
		return servo.ErrReset
	}
	return err
}

func (h *hat) tx(w, r []byte) error {
	return h.retrier.Do(func() error { return h.conn.Tx(w, r) })
}
