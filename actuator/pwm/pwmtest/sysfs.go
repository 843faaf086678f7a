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
	value, err := s.read(name)
	return value, pathError("read", name, err)
}

// Write implements pwm.Files.
func (s *Sysfs) Write(name, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes++
	return pathError("write", name, s.write(name, value))
}

func (s *Sysfs) read(name string) (string, error) {
	if s.fails() {
		return "", syscall.EIO
	}
	if c := s.exported[path.Dir(name)]; c != nil {
		return c.read(path.Base(name))
	}
	return "", syscall.ENOENT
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
