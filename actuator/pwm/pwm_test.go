package pwm_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/actuator/pwm/pwmtest"
	"example.org/saccade/internal/process/must"
)

const us = time.Microsecond

// aside needs pulses of 2000 and 1700 µs.
var aside = actuator.Angles{45 * physic.Degree, 18 * physic.Degree}

func open(t *testing.T, files pwm.Files) actuator.Driver {
	t.Helper()
	dev := must.Get(pwm.New(files, pwm.DefaultOpts))
	return dev
}

func wantPulses(t *testing.T, files *pwmtest.Sysfs, first, second time.Duration) {
	t.Helper()
	for gpio, want := range map[int]time.Duration{13: first, 12: second} {
		if high, period := files.Pulse(gpio); high != want || period != 20*time.Millisecond {
			t.Errorf("GPIO%d: got %v in %v, want %v in 20ms", gpio, high, period, want)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestLocate(t *testing.T) {
	for want, layout := range map[pwm.Outputs]pwmtest.Layout{
		{Chip: "pwmchip0", Channels: [2]int{1, 0}}: pwmtest.Pi3,
		{Chip: "pwmchip2", Channels: [2]int{3, 2}}: pwmtest.Pi5Linux6_6,
		{Chip: "pwmchip0", Channels: [2]int{3, 2}}: pwmtest.Pi5Linux6_12,
	} {
		if got, err := pwm.Locate(pwmtest.New(layout), pwm.GPIOs{19, 18}); err != nil || got != want {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	for remedy, c := range map[string]struct {
		files pwm.Files
		gpios pwm.GPIOs
	}{
		"share one channel":             {pwmtest.New(pwmtest.Pi4), pwm.GPIOs{12, 18}},
		"among 12, 13, 18 and 19":       {pwmtest.New(pwmtest.Pi4), pwm.GPIOs{12, 17}},
		"pin=18,func=2,pin2=13,func2=4": {pwmtest.New(pwmtest.Pi5NoOverlay), pwm.GPIOs{13, 18}},
		"pin=12,func=4,pin2=13,func2=4": {pwm.Dir(filepath.Join(t.TempDir(), "none")), pwm.GPIOs{13, 12}},
	} {
		_, err := pwm.Locate(c.files, c.gpios)
		wantError(t, err, remedy)
	}
}

func TestNewWaitsForUdev(t *testing.T) {
	slow, never := pwmtest.New(pwmtest.Pi4), pwmtest.New(pwmtest.Pi4)
	slow.DelayUdev(12) // more than a write's own tries
	must.Do(t, open(t, slow).Set(aside))
	wantPulses(t, slow, 2000*us, 1700*us)

	never.DelayUdev(math.MaxInt)
	opts := pwm.DefaultOpts
	opts.UdevWait = 20 * time.Millisecond
	_, err := pwm.New(never, opts)
	wantError(t, err, "usermod -aG gpio")
}

func TestNewTakesOverFromAnotherProgram(t *testing.T) {
	files := pwmtest.New(pwmtest.Pi4)
	for _, write := range [][2]string{
		{"export", "1"}, {"pwm1/period", "1000000000"}, {"pwm1/duty_cycle", "500000000"},
		{"pwm1/polarity", "inversed"}, {"pwm1/enable", "1"},
	} {
		must.Do(t, files.Write("pwmchip0/"+write[0], write[1]))
	}
	dev := open(t, files)
	wantPulses(t, files, 0, 0)
	must.Do(t, dev.Set(aside))
	wantPulses(t, files, 2000*us, 1700*us)
}

func TestSetWritesOnlyWhatChanged(t *testing.T) {
	files := pwmtest.New(pwmtest.Pi4)
	dev := open(t, files)
	must.Do(t, dev.Set(actuator.Angles{aside[0], 0}))
	before := files.Writes()
	must.Do(t, dev.Set(aside))
	if got := files.Writes() - before; got != 1 {
		t.Errorf("got %d writes, want 1", got)
	}
}

func TestSetMendsAChannelExportedAfresh(t *testing.T) {
	files := pwmtest.New(pwmtest.Pi4)
	dev := open(t, files)
	must.Do(t, dev.Set(actuator.Angles{}))
	files.UnexportAll()
	must.Do(t, files.Write("pwmchip0/export", "1"))
	must.Do(t, dev.Set(aside))
	wantPulses(t, files, 2000*us, 1700*us)
}

func TestRealFiles(t *testing.T) {
	root := t.TempDir()
	for _, channel := range []string{"pwm0", "pwm1"} {
		dir := filepath.Join(root, "pwmchip2", channel)
		must.Do(t, os.MkdirAll(dir, 0o755))
		for name, value := range map[string]string{"period": "0", "duty_cycle": "0", "enable": "0", "polarity": "normal"} {
			must.Do(t, os.WriteFile(filepath.Join(dir, name), []byte(value+"\n"), 0o644))
		}
	}
	must.Do(t, os.Symlink("../../../1f00098000.pwm", filepath.Join(root, "pwmchip2", "device")))
	want := func(values map[string]string) {
		t.Helper()
		for name, want := range values {
			if got, err := os.ReadFile(filepath.Join(root, "pwmchip2", name)); err != nil || string(got) != want {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}

	dev := open(t, pwm.Dir(root))
	must.Do(t, dev.Set(aside))
	must.Do(t, dev.Check())
	want(map[string]string{"pwm1/period": "20000000", "pwm1/duty_cycle": "2000000", "pwm0/duty_cycle": "1700000", "pwm0/enable": "1"})
	must.Do(t, dev.Release())
	want(map[string]string{"pwm1/duty_cycle": "0", "pwm1/enable": "0", "pwm0/enable": "0"})
	if err := pwm.Dir(root).Write("pwmchip2/missing", "1"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a write of a missing attribute: got %v", err)
	}
}
