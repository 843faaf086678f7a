// Package pca9685test emulates a PCA9685 alone on an I2C bus, register by
// register, for tests and for the simulated rig.
//
// It follows NXP's data sheet and shares no constant with the driver, so that a
// mistake in one shows against the other. It has no clock: a write takes effect
// at the end of its transaction, where the real chip waits for the next PWM
// cycle and needs 500 µs to wake.
package pca9685test

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"periph.io/x/conn/v3/physic"
)

// Errors of a transaction.
var (
	// ErrNACK is a wrong address or a reserved register.
	ErrNACK = errors.New("pca9685test: not acknowledged")
	// ErrBus is a fault that FailNext asked for.
	ErrBus = errors.New("pca9685test: bus error")
)

// A software reset is this one byte sent to the general-call address.
const (
	generalCall   = 0x00
	softwareReset = 0x06
)

// Chip is an i2c.Bus with one PCA9685 on it. It is safe for concurrent use.
type Chip struct {
	mu         sync.Mutex
	address    uint16
	oscillator physic.Frequency
	failures   int
	registers  registers
}

// New returns a chip just powered on, at address 0x40, with an exact 25 MHz
// oscillator.
func New() *Chip {
	return &Chip{address: 0x40, oscillator: 25 * physic.MegaHertz, registers: powerOn()}
}

// Pulse returns how long a channel, 0 to 15, is high in each cycle: 0 when it
// is not driven.
func (c *Chip) Pulse(channel int) time.Duration {
	if channel < 0 || channel >= channels {
		panic(fmt.Sprintf("pca9685test: there is no channel %d", channel))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.duration(c.registers.highTicks(channel))
}

// Period returns the length of the PWM cycle.
func (c *Chip) Period() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.duration(cycleTicks)
}

func (c *Chip) duration(ticks int) time.Duration {
	oscillations := int64(ticks) * (int64(c.registers.file[prescale]) + 1)
	return time.Duration(oscillations * int64(time.Second) / int64(c.oscillator/physic.Hertz))
}

// SetAddress straps the chip to another address.
func (c *Chip) SetAddress(address uint16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.address = address
}

// SetOscillator sets the true frequency of the oscillator, which on real chips
// is from about 23 to 27 MHz.
func (c *Chip) SetOscillator(f physic.Frequency) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.oscillator = f
}

// FailNext makes the next n transactions return ErrBus without reaching the
// chip. Zero mends the bus.
func (c *Chip) FailNext(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failures = n
}

// BrownOut resets the chip as a dip in its supply does: it comes back asleep
// with every channel off, and goes on acknowledging writes.
func (c *Chip) BrownOut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.registers = powerOn()
}

// String implements i2c.Bus.
func (c *Chip) String() string { return "emulated I2C" }

// SetSpeed implements i2c.Bus. It fails, as it does on a Raspberry Pi.
func (c *Chip) SetSpeed(physic.Frequency) error {
	return fmt.Errorf("pca9685test: set the bus speed: %w", errors.ErrUnsupported)
}

// Tx implements i2c.Bus. The first byte of w selects a register, the rest are
// written from there on, and then r is read.
func (c *Chip) Tx(address uint16, w, r []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.failures > 0:
		c.failures--
		return ErrBus
	case address == generalCall && len(w) == 1 && w[0] == softwareReset && len(r) == 0:
		c.registers = powerOn()
		return nil
	case address != c.address && !c.registers.inGroup(address):
		return ErrNACK
	}
	if len(w) > 0 {
		if !c.registers.point(w[0]) {
			return ErrNACK
		}
		for _, value := range w[1:] {
			c.registers.write(value)
		}
	}
	for i := range r {
		r[i] = c.registers.read()
	}
	return nil
}
