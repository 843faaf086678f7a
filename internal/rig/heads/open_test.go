package heads

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/actuator/pimoroni/pimoronitest"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/actuator/pwm/pwmtest"
	"example.org/saccade/actuator/visca"
	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/process/must"
)

const us = time.Microsecond

func named(t *testing.T, text string) Name {
	t.Helper()
	var name Name
	must.Do(t, name.UnmarshalText([]byte(text)))
	return name
}

// emulated is a Pi 5 with a PCA9685 on bus 1, a Pimoroni HAT on bus 2, and locks
// of its own.
type emulated struct {
	machine
	chip      *pca9685test.Chip
	hat       *pimoronitest.HAT
	files     *pwmtest.Sysfs
	openBuses int
}

type countedBus struct {
	i2c.Bus
	open *int
}

func (b countedBus) Close() error {
	*b.open--
	return nil
}

func emulate(t *testing.T) (*emulated, Settings) {
	e, locks := &emulated{chip: pca9685test.New(), hat: pimoronitest.New(), files: pwmtest.New(pwmtest.Pi5Linux6_6)}, t.TempDir()
	e.machine = machine{
		lock: func(key string) (io.Closer, error) { return lockFile(filepath.Join(locks, key)) },
		openBus: func(number int) (i2c.BusCloser, error) {
			e.openBuses++
			return countedBus{map[int]i2c.Bus{1: e.chip, 2: e.hat}[number], &e.openBuses}, nil
		},
		pwmFiles: e.files,
	}
	s := Default()
	s.Pimoroni.Bus = 2
	return e, s
}

func (e *emulated) mustOpen(t *testing.T, name string, s Settings) *Device {
	t.Helper()
	device := must.Get(e.open(named(t, name), s, 50))
	t.Cleanup(func() { must.Do(t, device.Close()) })
	return device
}

func TestSettingsReachEachHead(t *testing.T) {
	e, s := emulate(t)
	model := viscatest.Common
	model.CountsPerDegree = 20
	camera := viscatest.Start(t, model)
	e.chip.SetAddress(0x41)
	s.Servos.MaxPulse = 1952 // a whole number of the PCA9685's steps
	s.PCA9685.Address, s.PCA9685.FirstChannel = 0x41, 7
	s.PWM.FirstGPIO = 19
	s.VISCA.CountsPerDegree, s.VISCA.PanReach = 20, 60
	for _, name := range []string{"pca9685", "pimoroni", "pwm", "visca://" + camera.Address()} {
		must.Do(t, e.mustOpen(t, name, s).Set(actuator.Angles{80 * physic.Degree, 0}))
	}
	pin, _ := e.files.Pulse(19)
	if got := [3]time.Duration{e.chip.Pulse(7), e.hat.Pulse(1), pin}; got != [3]time.Duration{1952 * us, 1952 * us, 1952 * us} {
		t.Errorf("got pulses %v", got)
	}
	if got := camera.State(); got.Goal != [2]float64{60, 0} || got.Speed != [2]float64{50, 50} {
		t.Errorf("the camera goes to %v at %v", got.Goal, got.Speed)
	}
}

func TestAHeadIsBusyUnderAnyOfItsNames(t *testing.T) {
	e, s := emulate(t)
	camera := viscatest.Start(t, viscatest.Common).Address()
	other := s
	other.PCA9685.FirstChannel, other.PCA9685.SecondChannel = 4, 5
	other.PWM = PWM{FirstGPIO: 18, SecondGPIO: 13}
	for first, second := range map[string]string{
		"pca9685": "pca9685", "pimoroni": "pimoroni", "pwm": "pwm",
		"visca://" + camera: "visca://" + strings.Replace(camera, "127.0.0.1", "[::ffff:127.0.0.1]", 1),
	} {
		device := e.mustOpen(t, first, s)
		buses, writes := e.openBuses, e.files.Writes()
		if _, err := e.open(named(t, second), other, 50); !errors.Is(err, ErrBusy) || e.files.Writes() != writes || e.openBuses != buses {
			t.Errorf("%s: got %v, or the device was touched", second, err)
		}
		must.Do(t, device.Close())
		e.mustOpen(t, second, other)
	}
}

func TestSeparateHeadsOfOneKind(t *testing.T) {
	e, s := emulate(t)
	e.mustOpen(t, "pwm", s)
	e.mustOpen(t, "pca9685", s)
	s.PWM, s.PCA9685.Address = PWM{FirstGPIO: 18, SecondGPIO: 19}, 0x41
	e.chip.SetAddress(0x41)
	e.mustOpen(t, "pwm", s)
	e.mustOpen(t, "pca9685", s)
}

func TestAFailedOpenHoldsNothing(t *testing.T) {
	e, s := emulate(t)
	for want, c := range map[string]struct {
		name     string
		settings Settings
	}{
		"no head is named":    {"none", s},
		"servos.min_pulse_us": {"pca9685", Settings{}},
		"nothing answers":     {"pca9685", s},
	} {
		e.chip.FailNext(100)
		if _, err := e.open(named(t, c.name), c.settings, 50); err == nil || !strings.Contains(err.Error(), want) || e.openBuses != 0 {
			t.Errorf("got %v with %d buses open, want an error with %q", err, e.openBuses, want)
		}
	}
	e.chip.FailNext(0)
	e.mustOpen(t, "pca9685", s)
}

func TestNames(t *testing.T) {
	for text, want := range map[string][2]string{
		"none":                    {"none", "none"},
		"pca9685":                 {"pca9685", "pca9685"},
		"pimoroni":                {"pimoroni", "pimoroni"},
		"pwm":                     {"pwm", "pwm"},
		"visca://camera.example/": {"visca", "visca://camera.example:52381"},
		"visca://[2001:db8::1]:9": {"visca", "visca://[2001:db8::1]:9"},
	} {
		name := named(t, text)
		if got := [2]string{name.Kind(), name.String()}; got != want || named(t, name.String()) != name {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
	if named(t, "none") != (Name{}) {
		t.Error("none is not the zero value")
	}
}

func TestBadNames(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "pca9685, pimoroni, pwm or visca://",
		"rtsp://me:secret@camera": "unknown head",
		"visca":                   "needs the camera's address",
		"visca://":                "HOST or HOST:PORT",
		"visca://me:secret@a:1":   "HOST or HOST:PORT",
		"visca://a:99999":         "from 1 to 65535",
	} {
		err := new(Name).UnmarshalText([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestDefaultsAreTheDrivers(t *testing.T) {
	s := Default()
	must.Do(t, s.Check())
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
