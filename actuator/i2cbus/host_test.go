package i2cbus_test

import (
	"strings"
	"testing"

	"periph.io/x/conn/v3/driver/driverreg"

	"example.org/saccade/actuator/i2cbus"
)

// gpioDriver stands in for periph's, which needs a Pi's /dev/gpiochip4 to close descriptor 0.
type gpioDriver struct{ started bool }

func (*gpioDriver) String() string          { return "stand-in" }
func (*gpioDriver) Prerequisites() []string { return nil }
func (*gpioDriver) After() []string         { return nil }

func (d *gpioDriver) Init() (bool, error) {
	d.started = true
	return true, nil
}

var gpio gpioDriver

func init() { driverreg.MustRegister(&gpio) }

func TestOpenStartsNoneOfTheHostsOtherDrivers(t *testing.T) {
	const absent = 1 << 30
	if bus, err := i2cbus.Open(absent); bus != nil || err == nil || !strings.Contains(err.Error(), "raspi-config") {
		t.Errorf("got %v, %v", bus, err)
	}
	if gpio.started {
		t.Error("the host's drivers were started")
	}
}
