package pwmtest_test

import (
	"errors"
	"syscall"
	"testing"

	"example.org/saccade/actuator/pwm/pwmtest"
)

func TestTheKernelsRules(t *testing.T) {
	files := pwmtest.New(pwmtest.Pi4)
	for i, step := range []struct {
		name, value string
		want        error
	}{
		{"pwm1/period", "1000", syscall.ENOENT},
		{"export", "2", syscall.ENODEV},
		{"export", "1", nil},
		{"export", "1", syscall.EBUSY},
		{"pwm1/enable", "0", syscall.EINVAL}, // no period yet
		{"pwm1/duty_cycle", "0", syscall.EINVAL},
		{"pwm1/period", "1000", nil},
		{"pwm1/duty_cycle", "1001", syscall.EINVAL},
		{"pwm1/duty_cycle", "300", nil},
		{"pwm1/period", "299", syscall.EINVAL},
		{"pwm1/polarity", "inversed", nil},
		{"pwm1/enable", "1", nil},
		{"pwm1/polarity", "normal", syscall.EINVAL},
	} {
		if err := files.Write("pwmchip0/"+step.name, step.value); !errors.Is(err, step.want) {
			t.Errorf("step %d, %s = %s: got %v, want %v", i, step.name, step.value, err, step.want)
		}
	}
	if high, period := files.Pulse(13); high != 700 || period != 1000 {
		t.Errorf("got %v in %v", high, period)
	}
}
