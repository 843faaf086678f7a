package i2cbus

import (
	"errors"
	"strings"
	"testing"

	"periph.io/x/conn/v3/driver/driverreg"
)

func TestPeriphsErrorsGetTheirRemedy(t *testing.T) {
	for said, want := range map[string]string{
		"sysfs-i2c: are you member of group 'plugdev'? open /dev/i2c-1: permission denied": "usermod",
		"sysfs-i2c: is not supported on this platform":                                     "there is no /dev/i2c-1",
		"sysfs-i2c: inappropriate ioctl for device":                                        "inappropriate ioctl",
	} {
		if err := explain(1, errors.New(said)); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", said, err, want)
		}
	}
}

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
	if bus, err := Open(absent); bus != nil || err == nil || !strings.Contains(err.Error(), "raspi-config") {
		t.Errorf("got %v, %v", bus, err)
	}
	if gpio.started {
		t.Error("the host's drivers were started")
	}
}
