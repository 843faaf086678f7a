package doctor_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/actuator/pwm/pwmtest"
	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/rig/doctor"
	"example.org/saccade/internal/rig/heads"
)

type bus struct{ i2c.Bus }

func (bus) Close() error { return nil }

func TestEachFaultGetsItsRemedy(t *testing.T) {
	ptz := viscatest.Start(t, viscatest.Common)
	var named heads.Name
	must.Do(t, named.UnmarshalText([]byte("visca://"+ptz.Address())))
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "rig.toml")
		must.Do(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	says := func(text string) func(context.Context) ([]byte, error) {
		return func(context.Context) ([]byte, error) { return []byte(text), nil }
	}
	for want, spoil := range map[string]func(*doctor.Patient){
		"ok runtime|ok config calibrated for visca|ok i2c 0x40 answers|ok pwm|ok head|ok power": func(*doctor.Patient) {},
		"failed runtime run make setup":     func(p *doctor.Patient) { p.Runtime = func() error { return errors.New("run make setup") } },
		`unknown key "head.lag"`:            func(p *doctor.Patient) { p.Config = file("head.lag = 1") },
		`calibrated for the head "pwm"`:     func(p *doctor.Patient) { p.Config = file("calibration.head = 'pwm'") },
		"failed head actuator: pan goes to": func(p *doctor.Patient) { p.Config = file("head.pan.max_deg = 175") },
		"note i2c no servo board answers":   func(p *doctor.Patient) { p.Config = file("pca9685.address = 0x41") },
		"note pwm pwm: found no PWM chip":   func(p *doctor.Patient) { p.PWM = pwmtest.New(nil) },
		"failed camera":                     func(p *doctor.Patient) { p.Camera = filepath.Join(t.TempDir(), "none.mp4") },
		"failed power the voltage is too":   func(p *doctor.Patient) { p.Throttled = says("throttled=0x50005\n") },
		"failed power the voltage has been": func(p *doctor.Patient) { p.Throttled = says("throttled=0x50000\n") },
		"usermod -aG video":                 func(p *doctor.Patient) { p.Throttled = says("VCHI initialization failed") },
	} {
		p := doctor.Patient{Config: file("calibration.head = 'visca'"), Head: named, Runtime: func() error { return nil }, Machine: doctor.Machine{
			OpenBus:  func(int) (i2c.BusCloser, error) { return bus{pca9685test.New()}, nil },
			OpenHead: heads.Open, PWM: pwmtest.New(pwmtest.Pi3), Throttled: says("throttled=0x80008\n"),
		}}
		spoil(&p)
		var report strings.Builder
		err := doctor.Examine(t.Context(), p, func(f doctor.Finding) error {
			_, err := report.WriteString(string(f.Status) + " " + f.Check + " " + f.Message + "\n")
			return err
		})
		for line := range strings.SplitSeq(want, "|") {
			if err != nil || !strings.Contains(report.String(), line) {
				t.Errorf("%v; no %q in\n%s", err, line, &report)
			}
		}
	}
}
