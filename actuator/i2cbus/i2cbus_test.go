package i2cbus

import (
	"errors"
	"strings"
	"testing"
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
