// Package i2cbus opens the host's I2C buses for the drivers, with errors that
// give the remedy.
package i2cbus

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/i2c/i2creg"
	"periph.io/x/host/v3"
)

// Open opens the bus with the given number, which is 1 on a Raspberry Pi's
// header. The caller closes it, after halting the head.
func Open(number int) (i2c.BusCloser, error) {
	if _, err := host.Init(); err != nil {
		return nil, fmt.Errorf("i2cbus: load the host's drivers: %w", err)
	}
	return openRegistered(number)
}

func openRegistered(number int) (i2c.BusCloser, error) {
	if !slices.ContainsFunc(i2creg.All(), func(bus *i2creg.Ref) bool { return bus.Number == number }) {
		return nil, fmt.Errorf("i2cbus: there is no /dev/i2c-%d; check the bus number, "+
			"or enable I2C (on a Raspberry Pi: sudo raspi-config nonint do_i2c 0)", number)
	}
	bus, err := i2creg.Open(strconv.Itoa(number))
	switch {
	case err == nil:
		return bus, nil
	case strings.Contains(err.Error(), syscall.EACCES.Error()): // periph flattens errors to text
		return nil, fmt.Errorf("i2cbus: no permission to use /dev/i2c-%d; "+
			"join its group (sudo usermod -aG i2c $USER) and log in again", number)
	}
	return nil, fmt.Errorf("i2cbus: open /dev/i2c-%d: %w", number, err)
}
