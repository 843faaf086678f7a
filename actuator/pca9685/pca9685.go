package pca9685

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"periph.io/x/conn/v3/i2c"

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

const remedy = "check the wiring, that the chip is a PCA9685, and that the servos have their own power supply"

// New sets the chip up for servos, without starting any pulse. A chip that is
// already set up is left as it is. The caller keeps the bus and closes it.
func New(bus i2c.Bus, opts Opts) (*servo.Driver, error) {
	if err := opts.Check(); err != nil {
		return nil, fmt.Errorf("pca9685: %w", err)
	}
	c := &chip{
		conn:     i2c.Dev{Bus: bus, Addr: uint16(opts.Address)},
		channels: opts.Channels,
		retrier:  servo.Retrier{Tries: 3, Pause: time.Millisecond},
	}
	place := fmt.Sprintf("%#x on %v", opts.Address, bus)
	if err := c.tx([]byte{regMode1}, make([]byte, 1)); err != nil {
		return nil, fmt.Errorf("pca9685: nothing answers at %s (%w); "+
			"check the wiring, and look for the address with i2cdetect", place, err)
	}
	if err := servo.DespiteResets(c.ensureSetUp); err != nil {
		return nil, fmt.Errorf("pca9685 at %s: set up: %w; %s", place, err, remedy)
	}
	return servo.NewDriver(c, servo.Spec{
		Name: "pca9685 at " + place, Remedy: remedy, Retrier: &c.retrier,
		Scale: servo.Standard(tick, opts.Pulses),
		// Twice a cycle, since the chip's cycle is not in step with the caller.
		Interval: 10 * time.Millisecond,
	}), nil
}

// chip implements servo.Board.
type chip struct {
	conn     i2c.Dev
	channels Channels
	retrier  servo.Retrier
}

func (c *chip) Start(pulses servo.Pulses) error {
	if err := c.ensureSetUp(); err != nil {
		return err
	}
	if err := c.Change(0, pulses[0]); err != nil {
		return err
	}
	return c.Change(1, pulses[1])
}

// Change sends all four bytes in one transaction, since the chip would put out a
// half-written width as a wrong pulse. A chip that has reset is asleep, and puts
// out nothing.
func (c *chip) Change(motor int, pulse time.Duration) error {
	return c.tx(append([]byte{regOnL(c.channels[motor])}, channelBytes(pulse)...), nil)
}

func (c *chip) Running() error {
	var mode [1]byte
	if err := c.tx([]byte{regMode1}, mode[:]); err != nil {
		return err
	}
	if mode[0]&(mode1AutoIncrement|mode1Sleep) != mode1AutoIncrement {
		return servo.ErrReset
	}
	return nil
}

func (c *chip) Holds(pulses servo.Pulses) error {
	for motor, channel := range c.channels {
		if err := c.expect(regOnL(channel), channelBytes(pulses[motor])...); err != nil {
			return err
		}
	}
	return c.isSetUp()
}

// Stop writes one register a channel, which works in any mode of the chip. It
// tries both even if one fails.
func (c *chip) Stop() error {
	return cmp.Or(
		c.tx([]byte{regOffH(c.channels[0]), offHFullOff}, nil),
		c.tx([]byte{regOffH(c.channels[1]), offHFullOff}, nil),
	)
}

func (c *chip) ensureSetUp() error {
	if err := c.isSetUp(); !errors.Is(err, servo.ErrReset) {
		return err
	}
	if err := c.coldStart(); err != nil {
		return err
	}
	// A reset part of the way through leaves the chip awake at 200 Hz, where our
	// counts would throw the servos against their stops.
	return c.isSetUp()
}

func (c *chip) coldStart() error {
	// Counts that another program left would mean other widths at our rate.
	if err := c.Stop(); err != nil {
		return err
	}
	for _, write := range [][]byte{
		{regMode1, mode1AutoIncrement | mode1Sleep}, // the prescaler changes only in sleep
		{regPrescale, prescale},
		{regMode2, mode2PushPull},
		{regMode1, mode1AutoIncrement},
	} {
		if err := c.tx(write, nil); err != nil {
			return err
		}
	}
	time.Sleep(oscillatorStart)
	return nil
}

// isSetUp returns servo.ErrReset unless the chip holds what coldStart writes.
func (c *chip) isSetUp() error {
	if err := c.expect(regPrescale, prescale); err != nil {
		return err
	}
	if err := c.expect(regMode2, mode2PushPull); err != nil {
		return err
	}
	return c.Running()
}

// expect returns servo.ErrReset unless the registers from first on hold want.
func (c *chip) expect(first byte, want ...byte) error {
	got := make([]byte, len(want))
	if err := c.tx([]byte{first}, got); err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return servo.ErrReset
	}
	return nil
}

func (c *chip) tx(w, r []byte) error {
	return c.retrier.Do(func() error { return c.conn.Tx(w, r) })
}

const channels = 16

// Registers. Each channel has four: ON_L, ON_H, OFF_L and OFF_H.
const (
	regMode1    = 0x00
	regMode2    = 0x01
	regChannel0 = 0x06
	regPrescale = 0xFE
)

func regOnL(channel int) byte  { return byte(regChannel0 + 4*channel) }
func regOffH(channel int) byte { return regOnL(channel) + 3 }

// channelBytes returns a channel's registers for a pulse at the start of the cycle.
func channelBytes(pulse time.Duration) []byte {
	ticks := pulse / tick
	return []byte{0, 0, byte(ticks), byte(ticks >> 8)}
}

// Bits.
const (
	mode1AutoIncrement = 0x20
	mode1Sleep         = 0x10
	mode2PushPull      = 0x04
	offHFullOff        = 0x10
)

const (
	// prescale divides 25 MHz into 4096 ticks at 50 Hz, the servos' rate.
	prescale = 121
	// tick is the step of a pulse's width: 4.88 µs.
	tick = (prescale + 1) * time.Second / 25_000_000
	// oscillatorStart is the longest that the chip takes to wake.
	oscillatorStart = 500 * time.Microsecond
)
