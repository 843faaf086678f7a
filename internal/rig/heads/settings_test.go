package heads

import (
	"strings"
	"testing"

	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/actuator/visca"
	"example.org/saccade/internal/files/tomlfile"
)

func TestDefaultsAreTheDrivers(t *testing.T) {
	s := Default()
	must(t, s.Check())
	if s.PCA9685Opts() != pca9685.DefaultOpts || s.pwmOpts() != pwm.DefaultOpts || s.viscaOpts(100) != visca.DefaultOpts {
		t.Errorf("got %+v, %+v and %+v", s.PCA9685Opts(), s.pwmOpts(), s.viscaOpts(100))
	}
}

func TestErrorsNameTheKey(t *testing.T) {
	for key, values := range map[string]string{
		"servos.min_pulse_us":        "nan 399 1401",
		"servos.max_pulse_us":        "nan inf 1599 2601",
		"pca9685.bus":                "-1",
		"pca9685.address":            "0x15 0x80 0x10040 -1",
		"pca9685.first_channel":      "-1 1 16",
		"pca9685.second_channel":     "0 16",
		"pimoroni.bus":               "256",
		"pwm.first_gpio":             "12 33",
		"pwm.second_gpio":            "13 0",
		"visca.counts_per_deg":       "nan -1 0.5 200",
		"visca.pan_reach_deg":        "nan -170 181",
		"visca.tilt_reach_deg":       "nan 0",
		"visca.full_speed_deg_per_s": "nan -1 0.5 inf",
		"visca.local_port":           "-1 65536",
	} {
		for value := range strings.FieldsSeq(values) {
			s := Default()
			err := tomlfile.Decode("a.toml", []byte(key+" = "+value), &s)
			if err == nil {
				err = s.Check()
			}
			if err == nil || !strings.Contains(err.Error(), key) {
				t.Errorf("%s = %s: got %v", key, value, err)
			}
		}
	}
}
