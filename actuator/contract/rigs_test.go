package contract

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/actuator/pimoroni"
	"example.org/saccade/actuator/pimoroni/pimoronitest"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/actuator/pwm/pwmtest"
	"example.org/saccade/actuator/visca"
	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/internal/process/must"
)

// rig is an emulated device, seen from outside its driver.
type rig struct {
	// open returns a new driver, as another process would.
	open func() (actuator.Driver, error)
	// reach is the degrees either way that the default options allow, and
	// resolution how far off the device may be.
	reach      [2]float64
	resolution float64
	// angles waits for the motors and returns their degrees, NaN for a limp one.
	angles func() [2]float64
	// driven reports whether a pulse goes out, or a camera is on the move.
	driven func() bool
	// commands counts those of a device whose moves are over too soon for driven.
	commands func() int
	// linger makes later moves keep the device driven until the test ends.
	linger func()
	// fail spoils the next n transfers, and unplug all of them until it is undone.
	fail   func(n int)
	unplug func(bool)
	// reset makes the device lose its state without a word.
	reset func()
	// bystander starts something else on the device, and returns a way to see it.
	bystander func() (state func() string)
	// remedy is part of the error of open on a device that is absent.
	remedy string
	// openAbsent is open with no device there, where unplug does not do that.
	openAbsent func() (actuator.Driver, error)
}

var rigs = map[string]func(*testing.T) rig{
	"pca9685":                 pca9685Rig,
	"pimoroni":                pimoroniRig,
	"pwm on Pi 3":             pwmRig(pwmtest.Pi3, ""),
	"pwm on Pi 4":             pwmRig(pwmtest.Pi4, ""),
	"pwm on Pi 5, Linux 6.6":  pwmRig(pwmtest.Pi5Linux6_6, "pwmchip6"),
	"pwm on Pi 5, Linux 6.12": pwmRig(pwmtest.Pi5Linux6_12, "pwmchip1"),
	"visca":                   viscaRig,
}

// servoRig has what follows from the pulses, with their scale in microseconds.
func servoRig(pulse func(motor int) time.Duration, centre, halfTurn float64, failNext func(int)) rig {
	return rig{
		reach: [2]float64{90, 90}, resolution: 0.06,
		angles: func() (degrees [2]float64) {
			for motor := range degrees {
				if degrees[motor] = (pulse(motor).Seconds()*1e6 - centre) / halfTurn * 180; pulse(motor) == 0 {
					degrees[motor] = math.NaN()
				}
			}
			return degrees
		},
		driven: func() bool { return pulse(0) != 0 || pulse(1) != 0 },
		linger: func() {},
		fail:   failNext,
		unplug: func(out bool) { failNext(map[bool]int{true: math.MaxInt}[out]) },
	}
}

func pca9685Rig(t *testing.T) rig {
	chip := pca9685test.New()
	r := servoRig(chip.Pulse, 1500, 2000, chip.FailNext)
	r.open = func() (actuator.Driver, error) { return pca9685.New(chip, pca9685.DefaultOpts) }
	r.resolution, r.reset, r.remedy = 0.25, chip.BrownOut, "i2cdetect"
	r.bystander = func() func() string {
		must.Do(t, chip.Tx(0x40, []byte{0x0E, 0, 0, 0x33, 0x01}, nil)) // channel 2
		return func() string { return fmt.Sprint(chip.Pulse(2), chip.Period()) }
	}
	return r
}

func pimoroniRig(t *testing.T) rig {
	hat := pimoronitest.New()
	r := servoRig(func(motor int) time.Duration { return hat.Pulse(motor + 1) }, 1450, 1750, hat.FailNext)
	r.open = func() (actuator.Driver, error) { return pimoroni.New(hat, pimoroni.DefaultOpts) }
	r.reset, r.remedy = hat.BrownOut, "i2cdetect"
	r.bystander = func() func() string {
		must.Do(t, hat.Tx(0x15, []byte{0x00, 0x1C}, nil))
		must.Do(t, hat.Tx(0x15, []byte{0x05, 1, 2, 3}, nil))
		return func() string { return fmt.Sprintf("% x", hat.Lights()) }
	}
	return r
}

func pwmRig(layout pwmtest.Layout, fanChip string) func(*testing.T) rig {
	return func(t *testing.T) rig {
		files := pwmtest.New(layout)
		r := servoRig(func(motor int) time.Duration {
			high, period := files.Pulse(13 - motor)
			if high != 0 && period != 20*time.Millisecond {
				t.Errorf("motor %d has a period of %v", motor, period)
			}
			return high
		}, 1500, 2000, files.FailNext)
		r.open = func() (actuator.Driver, error) { return pwm.New(files, pwm.DefaultOpts) }
		r.reset, r.remedy = files.UnexportAll, "dtoverlay=pwm-2chan"
		r.openAbsent = func() (actuator.Driver, error) {
			noOverlay := slices.DeleteFunc(slices.Clone(layout), func(c pwmtest.Chip) bool { return c.Pins != nil })
			return pwm.New(pwmtest.New(noOverlay), pwm.DefaultOpts)
		}
		if fanChip == "" {
			return r // the head has both of the board's channels
		}
		r.bystander = func() func() string {
			for _, write := range [][2]string{{"export", "0"}, {"pwm0/period", "40000"}, {"pwm0/duty_cycle", "9000"}, {"pwm0/enable", "1"}} {
				must.Do(t, files.Write(fanChip+"/"+write[0], write[1]))
			}
			return func() string {
				duty, _ := files.Read(fanChip + "/pwm0/duty_cycle")
				enable, _ := files.Read(fanChip + "/pwm0/enable")
				return duty + " " + enable
			}
		}
		return r
	}
}

func viscaRig(t *testing.T) rig {
	model := viscatest.Common
	model.FullSpeed, model.WhileMoving = 20000, viscatest.NotPossible
	camera := viscatest.Start(t, model)
	return rig{
		open: func() (actuator.Driver, error) {
			driver, err := visca.New(camera.Address(), visca.DefaultOpts)
			if err == nil {
				t.Cleanup(func() { driver.Close() })
			}
			return driver, err
		},
		reach: [2]float64{170, 90}, resolution: 0.04,
		angles: func() [2]float64 {
			for camera.State().Moving && camera.State().Speed[0] == model.FullSpeed {
				time.Sleep(time.Millisecond)
			}
			return camera.State().Goal
		},
		driven:   func() bool { return camera.State().Moving },
		commands: func() int { return camera.State().Commands },
		linger:   func() { camera.SetFullSpeed(1) },
		fail:     func(n int) { camera.Inject(slices.Repeat([]viscatest.Fault{viscatest.LoseRequest}, n)...) },
		unplug:   camera.SetSilent,
		reset:    camera.Reboot,
		remedy:   "VISCA over IP is switched on",
	}
}
