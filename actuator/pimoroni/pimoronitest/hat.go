// Package pimoronitest emulates Pimoroni's Pan-Tilt HAT alone on an I2C bus.
//
// The firmware is not published, so this follows the maker's library and assumes
// the worst of the rest: a reset leaves nonsense in the pulse registers, and a
// write that runs into or out of a servo's register is refused. Its reads can be
// spoilt, as owners report under load. It shares no constant with the driver.
package pimoronitest

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"periph.io/x/conn/v3/physic"
)

// Errors of a transaction.
var (
	// ErrNACK is a wrong address, or a transfer that the firmware is not known to take.
	ErrNACK = errors.New("pimoronitest: not acknowledged")
	// ErrBus is a fault that FailNext asked for.
	ErrBus = errors.New("pimoronitest: bus error")
)

const address = 0x15

// Register addresses.
const (
	config   = 0x00
	servo1   = 0x01
	servo2   = 0x03
	firstLED = 0x05
	update   = 0x4E
)

type registers [update + 1]byte

var powerOn = registers{servo1: 0xFF, 0x0F, 0xFF, 0x0F}

// HAT is an i2c.Bus with one HAT on it. It is safe for concurrent use.
type HAT struct {
	mu        sync.Mutex
	failures  int
	reads     int
	misreads  []Misread
	registers registers
}

// New returns a HAT just powered on.
func New() *HAT { return &HAT{registers: powerOn} }

// Pulse returns the pulse of servo 1 or 2: 0 when it is not driven.
func (h *HAT) Pulse(servo int) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	word := h.registers[[]int{servo1, servo2}[servo-1]:]
	if h.registers[config]&(1<<(servo-1)) == 0 {
		return 0
	}
	return time.Duration(int(word[0])|int(word[1])<<8) * time.Microsecond
}

// Lights returns the lights' bits of the configuration, then their registers.
func (h *HAT) Lights() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]byte{h.registers[config] &^ 0x03}, h.registers[firstLED:]...)
}

// FailNext makes the next n transactions return ErrBus without reaching the HAT.
// Zero mends the bus.
func (h *HAT) FailNext(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failures = n
}

// Misread is what becomes of one read, whose true bytes it is given.
type Misread func(r []byte) error

// Sound is a read that works.
func Sound([]byte) error { return nil }

// Failed is a read that is not acknowledged.
func Failed([]byte) error { return ErrNACK }

// Garbage is a read that seems to work, and gives b for every byte.
func Garbage(b byte) Misread {
	return func(r []byte) error {
		for i := range r {
			r[i] = b
		}
		return nil
	}
}

// SpoilReads makes reads go through the pattern, over and over. With none, they are mended.
func (h *HAT) SpoilReads(pattern ...Misread) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.misreads = pattern
}

// Reads counts those that have reached the HAT.
func (h *HAT) Reads() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reads
}

// BrownOut restarts the firmware, with servos and lights off.
func (h *HAT) BrownOut() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.registers = powerOn
}

// String implements i2c.Bus.
func (h *HAT) String() string { return "emulated I2C" }

// SetSpeed implements i2c.Bus. It fails, as it does on a Raspberry Pi.
func (h *HAT) SetSpeed(physic.Frequency) error {
	return fmt.Errorf("pimoronitest: set the bus speed: %w", errors.ErrUnsupported)
}

// Tx implements i2c.Bus. The first byte of w selects a register. Either the rest
// are written from there on, or r is read from there.
func (h *HAT) Tx(to uint16, w, r []byte) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failures > 0 {
		h.failures--
		return ErrBus
	}
	if to != address || len(w) == 0 || (len(w) > 1 && len(r) > 0) || !takes(int(w[0]), len(w)-1+len(r)) {
		return ErrNACK
	}
	copy(h.registers[w[0]:], w[1:])
	if len(r) == 0 {
		return nil
	}
	copy(r, h.registers[w[0]:])
	h.reads++
	if len(h.misreads) == 0 {
		return nil
	}
	return h.misreads[h.reads%len(h.misreads)](r)
}

// takes reports whether the maker's library makes such a transfer.
func takes(register, length int) bool {
	switch register {
	case config:
		return length == 1
	case servo1, servo2:
		return length == 2
	}
	return register >= firstLED && register+length <= len(registers{})
}
