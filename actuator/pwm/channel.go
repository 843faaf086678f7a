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
