package pimoroni

import (
	"encoding/binary"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator/servo"
)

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

	lights    uint16 // their bits of regConfig, as last believed
	setpoints int    // since the last call of Holds
}

func (h *hat) find() error {
	err := h.retrier.Do(func() error { _, err := h.readOnce(regConfig); return err })
	if err == nil {
		h.readConfig()
	}
	return err
}

// Start enables the servos last, since the pulse registers may hold anything.
func (h *hat) Start(pulses servo.Pulses) error {
	h.readConfig()
	for motor, pulse := range pulses {
		if err := h.Change(motor, pulse); err != nil {
			return err
		}
	}
	// A reset since the first write would otherwise be enabled.
	if got, ok := h.read(regPulse[0], micros(pulses[0])); ok && got != micros(pulses[0]) {
		return servo.ErrReset
	}
	return h.write(regConfig, h.lights|bothServos)
}

// Change writes one servo: the firmware is not known to take a burst across both.
func (h *hat) Change(motor int, pulse time.Duration) error {
	return h.write(regPulse[motor], micros(pulse))
}

// Running looks as a move begins, and then only now and again.
func (h *hat) Running() error {
	due := h.setpoints%setpointsPerRead == 0
	h.setpoints++
	if due && h.readConfig() {
		return servo.ErrReset
	}
	return nil
}

func (h *hat) Holds(pulses servo.Pulses) error {
	h.setpoints = 0
	for motor, pulse := range pulses {
		got, ok := h.read(regPulse[motor], micros(pulse))
		if !ok { // writing the same again tells a HAT that has gone from one that reads badly
			if err := h.Change(motor, pulse); err != nil {
				return err
			}
		} else if got != micros(pulse) {
			return servo.ErrReset
		}
	}
	if h.readConfig() {
		return servo.ErrReset
	}
	return nil
}

func (h *hat) Stop() error {
	h.readConfig()
	return h.write(regConfig, h.lights)
}

// readConfig notes the lights, and reports whether a servo is known to be disabled.
func (h *hat) readConfig() (disabled bool) {
	config, ok := h.read(regConfig, h.lights|bothServos)
	if ok {
		h.lights = config &^ bothServos
	}
	return ok && config&bothServos != bothServos
}

// read believes the expected value at once, and another if it comes several times in a row.
func (h *hat) read(r register, expected uint16) (value uint16, ok bool) {
	const tries, enough, pause = 6, 3, time.Millisecond
	same := 0
	for range tries {
		if got, err := h.readOnce(r); err == nil && got <= r.most {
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

func (h *hat) readOnce(r register) (uint16, error) {
	var word [2]byte
	err := h.conn.Tx([]byte{r.address}, word[:r.size])
	return binary.LittleEndian.Uint16(word[:]), err
}

func (h *hat) write(r register, value uint16) error {
	w := binary.LittleEndian.AppendUint16([]byte{r.address}, value)[:1+r.size]
	return h.retrier.Do(func() error { return h.conn.Tx(w, nil) })
}

func micros(pulse time.Duration) uint16 { return uint16(pulse.Microseconds()) }
