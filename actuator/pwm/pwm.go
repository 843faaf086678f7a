// Package pwm drives two servos straight from the pins of a Raspberry Pi 3, 4 or
// 5, through the kernel's PWM files. It has run only against the emulator in
// pwmtest.
//
// The pulses outlive a process that dies without Release.
//
// The files are described in https://docs.kernel.org/driver-api/pwm.html.
package pwm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"syscall"
	"time"

	"example.org/saccade/actuator/servo"
)

// Opts describes how a head is wired to the Pi.
type Opts struct {
	GPIOs  GPIOs
	Pulses servo.Bounds
	// UdevWait is how long New gives udev to make a new channel writable.
	UdevWait time.Duration
}

// DefaultOpts suits SunFounder's Pan-Tilt HAT.
var DefaultOpts = Opts{GPIOs: GPIOs{13, 12}, Pulses: servo.DefaultBounds, UdevWait: 10 * time.Second}

const remedy = "check that no other program or overlay uses these PWM channels"

// New exports the two channels and sets them up, without starting any pulse.
// Channels that are already set up are left as they are.
func New(files Files, opts Opts) (*servo.Driver, error) {
	if err := opts.Pulses.Check(); err != nil {
		return nil, fmt.Errorf("pwm: %w", err)
	}
	outputs, err := Locate(files, opts.GPIOs)
	if err != nil {
		return nil, err
	}
	var b board
	retrier := &servo.Retrier{Tries: 5, Pause: 2 * time.Millisecond}
	for motor, number := range outputs.Channels {
		b[motor] = channel{files: files, chip: outputs.Chip, number: number, retrier: retrier}
	}
	name := fmt.Sprintf("pwm on GPIO%d and GPIO%d", opts.GPIOs[0], opts.GPIOs[1])
	switch err := b.claim(opts.UdevWait); {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%s: %w; join the gpio group (sudo usermod -aG gpio $USER) and log in again", name, err)
	case err != nil:
		return nil, fmt.Errorf("%s: set up: %w; %s", name, err, remedy)
	}
	return servo.NewDriver(b, servo.Spec{
		Name: name, Remedy: remedy, Retrier: retrier,
		Scale:    servo.Standard(time.Microsecond, opts.Pulses),
		Interval: period / 2, // the chip's cycle is not in step with the caller
	}), nil
}

// board implements servo.Board.
type board [2]channel

// claim exports and sets up both channels. A new channel belongs to root until
// udev gets round to it.
func (b board) claim(udevWait time.Duration) error {
	const pause = 10 * time.Millisecond
	if err := b.each(channel.export); err != nil {
		return err
	}
	for deadline := time.Now().Add(udevWait); ; time.Sleep(pause) {
		err := b.each(channel.setUp)
		if early := errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist); !early || time.Now().After(deadline) {
			return err
		}
	}
}

// each tries the second channel even if the first fails.
func (b board) each(do func(channel) error) error { return cmp.Or(do(b[0]), do(b[1])) }

func (b board) Start(p servo.Pulses) error { return cmp.Or(b[0].start(p[0]), b[1].start(p[1])) }

func (b board) Change(motor int, pulse time.Duration) error { return b[motor].change(pulse) }

func (b board) Running() error { return b.each(channel.running) }

func (b board) Holds(p servo.Pulses) error { return cmp.Or(b[0].holds(p[0]), b[1].holds(p[1])) }

func (b board) Stop() error { return b.each(channel.stop) }

const period = 20 * time.Millisecond

// channel is one output of a chip.
type channel struct {
	files   Files
	chip    string
	number  int
	retrier *servo.Retrier
}

// export makes the channel's attributes appear, unless they are there.
func (c channel) export() error {
	if _, err := c.read("period"); !errors.Is(err, servo.ErrReset) {
		return err
	}
	return c.retrier.Do(func() error { return c.files.Write(path.Join(c.chip, "export"), strconv.Itoa(c.number)) })
}

// setUp readies an exported channel for a servo. One that is ready keeps its pulse.
func (c channel) setUp() error {
	err := c.isSetUp()
	if err == nil {
		return c.write("period", nanoseconds(period)) // shows that we may write
	}
	if !errors.Is(err, servo.ErrReset) {
		return err
	}
	// The kernel takes no period below the duty, and no polarity while enabled.
	if err := c.stop(); err != nil {
		return err
	}
	if err := c.write("period", nanoseconds(period)); err != nil {
		return err
	}
	return c.write("polarity", "normal")
}

func (c channel) isSetUp() error {
	if err := c.expect("period", nanoseconds(period)); err != nil {
		return err
	}
	return c.expect("polarity", "normal")
}

func (c channel) start(pulse time.Duration) error {
	if err := c.export(); err != nil {
		return err
	}
	if err := c.setUp(); err != nil {
		return err
	}
	if err := c.change(pulse); err != nil {
		return err
	}
	return c.write("enable", "1")
}

func (c channel) change(pulse time.Duration) error { return c.write("duty_cycle", nanoseconds(pulse)) }

func (c channel) running() error { return c.expect("enable", "1") }

func (c channel) holds(pulse time.Duration) error {
	if err := c.isSetUp(); err != nil {
		return err
	}
	if err := c.expect("duty_cycle", nanoseconds(pulse)); err != nil {
		return err
	}
	return c.running()
}

func (c channel) stop() error {
	// A channel that is not exported, or has no period, is silent and takes no write.
	if value, err := c.read("period"); value == "0" || errors.Is(err, servo.ErrReset) {
		return nil
	}
	// The duty goes first, so that the pin is left low.
	return cmp.Or(c.change(0), c.write("enable", "0"))
}

// expect returns servo.ErrReset unless the attribute has the value.
func (c channel) expect(attribute, want string) error {
	got, err := c.read(attribute)
	if err == nil && got != want {
		return fmt.Errorf("%w (%s is %s)", servo.ErrReset, c.path(attribute), got)
	}
	return err
}

func (c channel) read(attribute string) (value string, err error) {
	err = c.retrier.Do(func() error {
		value, err = c.files.Read(c.path(attribute))
		return asReset(err)
	})
	return value, err
}

func (c channel) write(attribute, value string) error {
	return c.retrier.Do(func() error { return asReset(c.files.Write(c.path(attribute), value)) })
}

func (c channel) path(attribute string) string {
	return path.Join(c.chip, "pwm"+strconv.Itoa(c.number), attribute)
}

// asReset marks the errors of a channel that has been unexported, or has lost its period.
func asReset(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EINVAL) {
		return fmt.Errorf("%w (%w)", servo.ErrReset, err)
	}
	return err
}

func nanoseconds(d time.Duration) string { return strconv.FormatInt(d.Nanoseconds(), 10) }
