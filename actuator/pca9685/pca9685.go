package pca9685

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator"
)

// Servo current puts short bursts of noise on the bus and dips in the supply,
// so both a transaction and a set-up get a few tries.
const (
	tries      = 3
	retryPause = time.Millisecond
)

var errNotSetUp = errors.New("the chip does not keep its settings; " +
	"check that it is a PCA9685 and that the servos have their own power supply")

// Dev is a PCA9685 with a pan and a tilt servo. It implements actuator.Driver,
// and leaves travel limits and locking to actuator.Head.
type Dev struct {
	conn      i2c.Dev
	pan, tilt Axis
	setUp     bool // the chip held our settings when last asked
}

// New sets the chip up for servos, without starting any pulse. A chip that is
// already set up is left as it is. The caller keeps the bus and closes it.
func New(bus i2c.Bus, opts Opts) (*Dev, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	d := &Dev{conn: i2c.Dev{Bus: bus, Addr: opts.Address}, pan: opts.Pan, tilt: opts.Tilt}
	if err := d.tx([]byte{regMode1}, make([]byte, 1)); err != nil {
		return nil, fmt.Errorf("pca9685: nothing answers at %v (%w); "+
			"check the wiring, and look for the address with i2cdetect", d, err)
	}
	if err := despiteResets(d.ensureSetUp); err != nil {
		return nil, fmt.Errorf("pca9685: set up %v: %w", d, err)
	}
	return d, nil
}

// String names the chip by its address and bus.
func (d *Dev) String() string { return fmt.Sprintf("%#x on %v", d.conn.Addr, d.conn.Bus) }

// Set starts the pulses for a pose. A chip that has browned out is set up again.
func (d *Dev) Set(pose actuator.Pose) error {
	if err := despiteResets(func() error { return d.set(pose) }); err != nil {
		return fmt.Errorf("pca9685: drive %v: %w", d, err)
	}
	return nil
}

// Release ends the pulses on the head's two channels and touches no other. It
// tries both even if one fails. A later Set drives them again.
func (d *Dev) Release() error {
	if err := d.release(); err != nil {
		return fmt.Errorf("pca9685: release %v: %w; the servos may still be driven, so switch off their power", d, err)
	}
	return nil
}

func (d *Dev) set(pose actuator.Pose) error {
	if !d.setUp {
		if err := d.ensureSetUp(); err != nil {
			return err
		}
	}
	if err := d.writePulse(d.pan.Channel, d.pan.ticks(pose.Pan)); err != nil {
		return err
	}
	if err := d.writePulse(d.tilt.Channel, d.tilt.ticks(pose.Tilt)); err != nil {
		return err
	}
	// A chip that has reset sleeps and still acknowledges writes. Asking
	// afterwards also catches a reset between them, and does not delay the move.
	return d.verify()
}

// writePulse sends all four bytes in one transaction, since the chip would put
// out a half-written width as a wrong pulse.
func (d *Dev) writePulse(channel int, ticks uint16) error {
	return d.tx([]byte{regOnL(channel), 0, 0, byte(ticks), byte(ticks >> 8)}, nil)
}

// release writes one register a channel, which works in any mode of the chip.
func (d *Dev) release() error {
	panErr := d.tx([]byte{regOffH(d.pan.Channel), offHFullOff}, nil)
	tiltErr := d.tx([]byte{regOffH(d.tilt.Channel), offHFullOff}, nil)
	return cmp.Or(panErr, tiltErr)
}

func (d *Dev) ensureSetUp() error {
	if err := d.verify(); !errors.Is(err, errNotSetUp) {
		return err
	}
	if err := d.coldStart(); err != nil {
		return err
	}
	// A reset part of the way through leaves the chip awake at 200 Hz, where our
	// counts would throw the servos against their stops.
	return d.verify()
}

func (d *Dev) coldStart() error {
	// Counts that another program left would mean other widths at our rate.
	if err := d.release(); err != nil {
		return err
	}
	for _, write := range [][]byte{
		{regMode1, mode1AutoIncrement | mode1Sleep}, // the prescaler changes only in sleep
		{regPrescale, prescale},
		{regMode2, mode2PushPull},
		{regMode1, mode1AutoIncrement},
	} {
		if err := d.tx(write, nil); err != nil {
			return err
		}
	}
	time.Sleep(oscillatorStart)
	return nil
}

// verify returns errNotSetUp unless the chip holds what coldStart writes.
func (d *Dev) verify() error {
	d.setUp = false
	var scale [1]byte
	if err := d.tx([]byte{regPrescale}, scale[:]); err != nil {
		return err
	}
	var modes [2]byte
	if err := d.tx([]byte{regMode1}, modes[:]); err != nil {
		return err
	}
	if scale[0] != prescale || modes[0]&(mode1AutoIncrement|mode1Sleep) != mode1AutoIncrement || modes[1] != mode2PushPull {
		return errNotSetUp
	}
	d.setUp = true
	return nil
}

// tx is one transaction, retried. All of this driver's are safe to repeat.
func (d *Dev) tx(w, r []byte) error {
	err := d.conn.Tx(w, r)
	for try := 1; err != nil && try < tries; try++ {
		time.Sleep(retryPause)
		err = d.conn.Tx(w, r)
	}
	return err
}

// despiteResets repeats step while it finds that the chip has lost its settings.
func despiteResets(step func() error) error {
	err := step()
	for try := 1; errors.Is(err, errNotSetUp) && try < tries; try++ {
		err = step()
	}
	return err
}
