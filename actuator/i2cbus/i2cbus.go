// Package i2cbus opens the host's I2C buses for the drivers, with errors that
// give the remedy.
package i2cbus

import (
	"fmt"
	"strings"
	"syscall"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/host/v3/sysfs"
)

// Open opens the bus with the given number, which is 1 on a Raspberry Pi's
// header. The caller closes it, after halting the head.
func Open(number int) (i2c.BusCloser, error) {
	// Not through periph's registry, which needs host.Init. On Raspberry Pi OS that
	// finds one GPIO chip under two names, and closes descriptor 0 along with the second.
	bus, err := sysfs.NewI2C(number)
	if err != nil {
		return nil, explain(number, err)
	}
	return bus, nil
}

func explain(number int, err error) error {
	switch text := err.Error(); { // periph flattens errors to text
	case strings.Contains(text, syscall.ENOENT.Error()), strings.Contains(text, "not supported on this platform"):
		return fmt.Errorf("i2cbus: there is no /dev/i2c-%d; check the bus number, "+
			"or enable I2C (on a Raspberry Pi: sudo raspi-config nonint do_i2c 0)", number)
	case strings.Contains(text, syscall.EACCES.Error()):
		return fmt.Errorf("i2cbus: no permission to use /dev/i2c-%d; "+
			"join its group (sudo usermod -aG i2c $USER) and log in again", number)
	}
	return fmt.Errorf("i2cbus: open /dev/i2c-%d: %w", number, err)
}
