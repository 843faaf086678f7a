// Package pwmtest emulates /sys/class/pwm on a Raspberry Pi.
//
// It keeps the strictest rules of any kernel: a write that would leave no period,
// or a duty above it, and a write of the polarity while enabled give EINVAL; a
// second export gives EBUSY. It shares no constant with the driver.
package pwmtest

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Layout is the PWM chips of one board under one kernel.
type Layout []Chip

// Chip is one entry of the directory.
type Chip struct {
	Name string
	// Device is the end of its device link.
	Device   string
	Channels int
	// Pins gives the channel of each GPIO on the header, if the chip has any.
	Pins map[int]int
}

var (
	broadcomPins = map[int]int{12: 0, 13: 1, 18: 0, 19: 1}
	rp1Pins      = map[int]int{12: 0, 13: 1, 18: 2, 19: 3}
)

// The boards with the pwm-2chan overlay loaded, and one without. The fan's chip
// comes first where it can, to catch a driver that takes the first it finds.
var (
	Pi3          = Layout{{"pwmchip0", "3f20c000.pwm", 2, broadcomPins}}
	Pi4          = Layout{{"pwmchip0", "fe20c000.pwm", 2, broadcomPins}}
	Pi5Linux6_6  = Layout{{"pwmchip6", "1f0009c000.pwm", 4, nil}, {"pwmchip0", "107d517a80.pwm", 2, nil}, {"pwmchip2", "1f00098000.pwm", 4, rp1Pins}}
	Pi5Linux6_12 = Layout{{"pwmchip1", "1f0009c000.pwm", 4, nil}, {"pwmchip0", "1f00098000.pwm", 4, rp1Pins}}
	Pi5NoOverlay = Layout{{"pwmchip0", "1f0009c000.pwm", 4, nil}}
)

// Sysfs implements pwm.Files. It is safe for concurrent use.
type Sysfs struct {
	layout Layout

	mu                        sync.Mutex
	exported                  map[string]*channel // by directory, such as pwmchip0/pwm1
	failures, udevLag, writes int
}

// New returns the files of a board just booted.
func New(layout Layout) *Sysfs { return &Sysfs{layout: layout, exported: map[string]*channel{}} }

// Pulse returns how long a pin is high in each cycle, 0 when it is not driven,
// and the length of the cycle.
func (s *Sysfs) Pulse(gpio int) (high, period time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, chip := range s.layout {
		number, routed := chip.Pins[gpio]
		if c := s.exported[directory(chip, number)]; routed && c != nil {
			return c.high(), time.Duration(c.period)
		}
	}
	return 0, 0
}

// Writes returns how many writes have been tried.
func (s *Sysfs) Writes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes
}

// FailNext makes the next n reads and writes of attributes return EIO.
func (s *Sysfs) FailNext(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = n
}

// DelayUdev makes each channel exported from now on refuse its first n writes with EACCES.
func (s *Sysfs) DelayUdev(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.udevLag = n
}

// UnexportAll stops and removes every channel, as reloading the kernel's driver does.
func (s *Sysfs) UnexportAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.exported)
}

// Chips implements pwm.Files.
func (s *Sysfs) Chips() ([]string, error) {
	var names []string
	for _, chip := range s.layout {
		names = append(names, chip.Name)
	}
	return names, nil
}

// ReadLink implements pwm.Files.
func (s *Sysfs) ReadLink(name string) (string, error) {
	for _, chip := range s.layout {
		if name == chip.Name+"/device" {
			return "../../../" + chip.Device, nil
		}
	}
	return "", pathError("readlink", name, syscall.ENOENT)
}

// Read implements pwm.Files.
func (s *Sysfs) Read(name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.exported[path.Dir(name)]
	switch {
	case s.fails():
		return "", pathError("read", name, syscall.EIO)
	case c == nil:
		return "", pathError("read", name, syscall.ENOENT)
	}
	value, err := c.read(path.Base(name))
	return value, pathError("read", name, err)
}

// Write implements pwm.Files.
func (s *Sysfs) Write(name, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes++
	return pathError("write", name, s.write(name, value))
}

func (s *Sysfs) write(name, value string) error {
	if s.fails() {
		return syscall.EIO
	}
	if c := s.exported[path.Dir(name)]; c != nil {
		return c.write(path.Base(name), value)
	}
	for _, chip := range s.layout {
		if name == chip.Name+"/export" {
			return s.export(chip, value)
		}
	}
	return syscall.ENOENT
}

func (s *Sysfs) export(chip Chip, value string) error {
	switch number, err := strconv.Atoi(value); {
	case err != nil || number < 0:
		return syscall.EINVAL
	case number >= chip.Channels:
		return syscall.ENODEV
	case s.exported[directory(chip, number)] != nil:
		return syscall.EBUSY
	default:
		s.exported[directory(chip, number)] = &channel{denials: s.udevLag}
		return nil
	}
}

func (s *Sysfs) fails() bool {
	failing := s.failures > 0
	s.failures = max(s.failures-1, 0)
	return failing
}

func directory(chip Chip, number int) string { return fmt.Sprintf("%s/pwm%d", chip.Name, number) }

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// channel is an exported output.
type channel struct {
	period, duty      uint64
	enabled, inverted bool
	denials           int // writes to refuse before udev has done its work
}

func (c *channel) read(attribute string) (string, error) {
	switch attribute {
	case "period":
		return strconv.FormatUint(c.period, 10), nil
	case "duty_cycle":
		return strconv.FormatUint(c.duty, 10), nil
	case "enable":
		if c.enabled {
			return "1", nil
		}
		return "0", nil
	case "polarity":
		if c.inverted {
			return "inversed", nil
		}
		return "normal", nil
	}
	return "", syscall.ENOENT
}

func (c *channel) write(attribute, value string) error {
	if _, err := c.read(attribute); err != nil {
		return err
	}
	if c.denials > 0 {
		c.denials--
		return syscall.EACCES
	}
	next := *c
	number, err := strconv.ParseUint(value, 10, 64)
	valid := err == nil
	switch attribute {
	case "period":
		next.period = number
	case "duty_cycle":
		next.duty = number
	case "enable":
		next.enabled, valid = number == 1, valid && number <= 1
	case "polarity":
		next.inverted, valid = value == "inversed", !c.enabled && (value == "normal" || value == "inversed")
	}
	if !valid || next.period == 0 || next.duty > next.period {
		return syscall.EINVAL
	}
	*c = next
	return nil
}

func (c *channel) high() time.Duration {
	switch {
	case !c.enabled:
		return 0
	case c.inverted:
		return time.Duration(c.period - c.duty)
	}
	return time.Duration(c.duty)
}
