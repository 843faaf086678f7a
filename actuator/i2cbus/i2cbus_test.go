package i2cbus

import (
	"errors"
	"strings"
	"testing"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/i2c/i2creg"
	"periph.io/x/conn/v3/i2c/i2ctest"
)

// register adds a bus to periph's registry, which is otherwise empty because
// these tests never load the host's drivers.
func register(t *testing.T, name string, number int, bus i2c.BusCloser, openErr error) {
	t.Helper()
	if err := i2creg.Register(name, nil, number, func() (i2c.BusCloser, error) { return bus, openErr }); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := i2creg.Unregister(name); err != nil {
			t.Error(err)
		}
	})
}

func TestOpenGivesTheBusOrTheRemedy(t *testing.T) {
	header := &i2ctest.Playback{}
	register(t, "forbidden", 0, nil,
		errors.New("sysfs-i2c: are you member of group 'plugdev'? open /dev/i2c-0: permission denied"))
	register(t, "header", 1, header, nil)
	register(t, "broken", 2, nil, errors.New("sysfs-i2c: inappropriate ioctl for device"))

	if bus, err := openRegistered(1); err != nil || bus != header {
		t.Errorf("bus 1: got %v, %v", bus, err)
	}
	for number, want := range map[int]string{0: "usermod", 2: "inappropriate ioctl", 3: "raspi-config"} {
		if _, err := openRegistered(number); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("bus %d: got %v, want an error with %q", number, err, want)
		}
	}
}
