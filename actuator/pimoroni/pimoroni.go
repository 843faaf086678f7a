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

// register is one byte or two, low byte first.
type register struct {
	address byte
	size    int
	most    uint16 // a reading above this is garbage
}

var (
	regConfig = register{address: 0x00, size: 1, most: 0x1F}
	// regPulse holds a pulse in microseconds.
	regPulse = [2]register{{address: 0x01, size: 2, most: 20000}, {address: 0x03, size: 2, most: 20000}}
	// regShow updates the lights when it is given 1.
	regShow = register{address: 0x4E, size: 1}
)

// bothServos is in regConfig, whose other bits are the lights'.
const bothServos = 0x03

// setpointsPerRead has a moving head checked as often as a still one.
const setpointsPerRead = int(250 * time.Millisecond / interval)

// hat implements servo.Board. Under load its reads fail or give garbage, and the
// maker's moves make none. So reads are few, and nothing fails for want of one.
type hat struct {
	conn    i2c.Dev
	retrier servo.Retrier

	pulses    servo.Pulses // as last written
	lights    uint16       // their bits of regConfig, as last believed
	setpoints int          // since the last call of Holds
	starting  bool         // from Start until the Holds that follows it
}

// find falls back on a write that asks for nothing, which only a HAT that is there takes.
func (h *hat) find() error {
	if _, ok := h.readConfig(); ok {
		return nil
	}
	return h.write(regShow, 0)
}

func (h *hat) Start(pulses servo.Pulses) error {
	err := h.drive(pulses)
	h.starting = err == nil
	return err
}

// drive enables the servos last, since the pulse registers may hold anything.
func (h *hat) drive(pulses servo.Pulses) error {
	for range 2 { // again if the pulses are gone, so that a reset's are not enabled
		for motor, pulse := range pulses {
			if err := h.Change(motor, pulse); err != nil {
				return err
			}
		}
		h.readConfig()
		if same, ok := h.readPulse(0); same || !ok {
			break
		}
	}
	return h.write(regConfig, h.lights|bothServos)
}

// Change writes one servo: the firmware is not known to take a burst across both.
func (h *hat) Change(motor int, pulse time.Duration) error {
	h.pulses[motor] = pulse
	return h.write(regPulse[motor], micros(pulse))
}

// Running looks as a move begins, and then only now and again. A doubt counts as a
// reset, since starting again does no harm.
func (h *hat) Running() error {
	due := h.setpoints%setpointsPerRead == 0
	h.setpoints++
	if !due {
		return nil
	}
	if enabled, _ := h.readConfig(); !enabled {
		return servo.ErrReset
	}
	return nil
}

// Holds reports a reset only if reads are shown to work, and never to a Set, which
// garbage could then fail. In any other doubt it writes everything again.
func (h *hat) Holds(pulses servo.Pulses) error {
	starting := h.starting
	h.setpoints, h.starting = 0, false
	same, ok := h.readAll()
	switch {
	case same:
		return nil
	case ok && !starting && h.echoes():
		return servo.ErrReset
	}
	return h.drive(pulses)
}

func (h *hat) Stop() error {
	h.readConfig()
	return h.write(regConfig, h.lights)
}

// echoes reports whether a pulse that has just been written reads back.
func (h *hat) echoes() bool {
	if h.Change(0, h.pulses[0]) != nil {
		return false
	}
	same, _ := h.readPulse(0)
	return same
}

func (h *hat) readAll() (same, ok bool) {
	for motor := range h.pulses {
		if same, ok = h.readPulse(motor); !same {
			return false, ok
		}
	}
	return h.readConfig()
}

func (h *hat) readPulse(motor int) (same, ok bool) {
	written := micros(h.pulses[motor])
	got, ok := h.read(regPulse[motor], written)
	return ok && got == written, ok
}

// readConfig also notes a change of the lights, unless a pulse shows that reads are garbage.
func (h *hat) readConfig() (enabled, ok bool) {
	config, ok := h.read(regConfig, h.lights|bothServos)
	if lights := config &^ bothServos; ok && lights != h.lights {
		if h.pulses[0] == 0 {
			h.lights = lights
		} else if same, _ := h.readPulse(0); same {
			h.lights = lights
		}
	}
	return config&bothServos == bothServos, ok
}

// read believes the expected value at once, and another if it comes several times in a row.
func (h *hat) read(r register, expected uint16) (value uint16, ok bool) {
	const tries, enough, pause = 6, 3, time.Millisecond
	same := 0
	for range tries {
		var word [2]byte
		err := h.conn.Tx([]byte{r.address}, word[:r.size])
		if got := binary.LittleEndian.Uint16(word[:]); err == nil && got <= r.most {
			if got != value {
				value, same = got, 0
			}
			same++
			if value == expected || same == enough {
				return value, true
			}
		}
		time.Sleep(pause)
	}
	return 0, false
}

func (h *hat) write(r register, value uint16) error {
	w := binary.LittleEndian.AppendUint16([]byte{r.address}, value)[:1+r.size]
	return h.retrier.Do(func() error { return h.conn.Tx(w, nil) })
}

func micros(pulse time.Duration) uint16 { return uint16(pulse.Microseconds()) }
