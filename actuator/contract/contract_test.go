// Package contract has only tests: what actuator.Driver promises, checked on every
// driver against the emulator of its device. A new driver adds a rig to them.
package contract

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/internal/process/must"
)

// aside differs between the motors, in sign too.
var aside = [2]float64{45, -18}

// bench is a rig with a driver on it.
type bench struct {
	*testing.T
	rig
	actuator.Driver
}

func onEveryRig(t *testing.T, test func(bench)) {
	t.Parallel()
	for name, build := range rigs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(bench{T: t, rig: build(t)}.reopened())
		})
	}
}

// reopened abandons the driver, as a kill does, for a new one.
func (b bench) reopened() bench {
	b.Helper()
	var err error
	b.Driver, err = b.open()
	must.Get(b.T, err)
	return b
}

func (b bench) set(degrees [2]float64) error {
	return b.Set(actuator.Angles{actuator.Angle(degrees[0]), actuator.Angle(degrees[1])})
}

// moveTo sets the angles, and wants the device there and Check content.
func (b bench) moveTo(degrees [2]float64) {
	b.Helper()
	must.Get(b.T, b.set(degrees))
	b.wantAt(degrees)
	must.Get(b.T, b.Check())
}

func (b bench) isAt(want [2]float64) bool {
	got := b.angles()
	return math.Abs(got[0]-want[0]) <= b.resolution && math.Abs(got[1]-want[1]) <= b.resolution
}

func (b bench) wantAt(want [2]float64) {
	b.Helper()
	if !b.isAt(want) {
		b.Errorf("the device is at %v, want %v", b.angles(), want)
	}
}

func (b bench) wantDriven(want bool) {
	b.Helper()
	if got := b.driven(); got != want {
		b.Errorf("driven is %v, want %v", got, want)
	}
}

// wantPromptError returns the text of an error that must be one line, with a
// remedy after a semicolon.
func (b bench) wantPromptError(name string, call func() error) string {
	b.Helper()
	const limit = 2 * 500 * time.Millisecond // twice the promise, for a busy machine
	start := time.Now()
	err := call()
	if took := time.Since(start); err == nil || took > limit {
		b.Fatalf("%s: got %v after %v", name, err, took)
	}
	if !strings.Contains(err.Error(), "; ") || strings.Contains(err.Error(), "\n") {
		b.Errorf("%s: %q is not one line with a remedy", name, err)
	}
	return err.Error()
}

func TestNoOutputBeforeTheFirstSet(t *testing.T) {
	onEveryRig(t, func(b bench) {
		must.Get(b.T, b.Check())
		if b.wantDriven(false); b.commands != nil && b.commands() > 0 {
			b.Error("the device got a command")
		}
		must.Get(b.T, b.Release())
		b.wantDriven(false)
	})
}

func TestAnglesReachTheDevice(t *testing.T) {
	onEveryRig(t, func(b bench) {
		random, degrees := rand.New(rand.NewPCG(1, 2)), [2]float64{}
		for range 12 {
			b.moveTo(degrees)
			motor := random.IntN(2)
			degrees[motor] = (2*random.Float64() - 1) * b.reach[motor]
		}
	})
}

func TestAnglesAreClampedToTheReach(t *testing.T) {
	onEveryRig(t, func(b bench) {
		for motor, reach := range b.Traits().Reach {
			if reach.Min != actuator.Angle(-b.reach[motor]) || reach.Max != actuator.Angle(b.reach[motor]) {
				b.Errorf("motor %d reaches %v, want ±%v°", motor, reach, b.reach[motor])
			}
		}
		must.Get(b.T, b.set([2]float64{b.reach[0] + 5, -b.reach[1] - 5}))
		b.wantAt([2]float64{b.reach[0], -b.reach[1]})
		must.Get(b.T, b.Set(actuator.Angles{math.MinInt64, math.MaxInt64}))
		b.wantAt([2]float64{-b.reach[0], b.reach[1]})
	})
}

func TestBriefFaultsAreRetried(t *testing.T) {
	onEveryRig(t, func(b bench) {
		b.fail(2)
		b = b.reopened()
		b.linger()
		b.fail(2)
		must.Get(b.T, b.set(aside))
		b.wantAt(aside)
		b.fail(2)
		must.Get(b.T, b.Check())
		b.fail(2)
		must.Get(b.T, b.Release())
		b.wantDriven(false)
	})
}

func TestLastingFaultsFailPromptlyAndPass(t *testing.T) {
	onEveryRig(t, func(b bench) {
		b.moveTo([2]float64{})
		b.unplug(true)
		b.wantPromptError("Check", b.Check)
		b.wantPromptError("Set", func() error { return b.set(aside) })
		b.wantPromptError("Release", b.Release)
		b.unplug(false)
		b.moveTo(aside)
	})
}

func TestCheckNoticesAResetAndSetMendsIt(t *testing.T) {
	onEveryRig(t, func(b bench) {
		b.moveTo(aside)
		b.reset()
		for range 2 {
			if b.wantPromptError("Check", b.Check); b.driven() || b.isAt(aside) {
				b.Error("Check changed the device")
			}
		}
		b.moveTo(aside)
	})
}

func TestSetMendsAResetThatNobodyNoticed(t *testing.T) {
	onEveryRig(t, func(b bench) {
		b.moveTo(aside)
		for _, next := range [][2]float64{aside, {aside[0], 10}, {-30, 20}} {
			b.reset()
			b.moveTo(next)
		}
	})
}

func TestReleaseAfterAKill(t *testing.T) {
	onEveryRig(t, func(b bench) {
		b.linger()
		b.moveTo(aside)
		b = b.reopened()
		b.wantDriven(true) // opening must not drop the head
		b.wantAt(aside)
		must.Get(b.T, b.Release())
		b.wantDriven(false)
	})
}

func TestSetAfterRelease(t *testing.T) {
	onEveryRig(t, func(b bench) {
		b.linger()
		for range 2 {
			b.moveTo(aside)
			b.wantDriven(true)
			must.Get(b.T, b.Release())
			must.Get(b.T, b.Release())
			must.Get(b.T, b.Check())
			b.wantDriven(false)
		}
	})
}

func TestNothingElseIsTouched(t *testing.T) {
	onEveryRig(t, func(b bench) {
		if b.bystander == nil {
			b.Skip("the emulated device has nothing but the head")
		}
		state := b.bystander()
		want := state()
		b.moveTo(aside)
		must.Get(b.T, b.reopened().Release())
		if got := state(); got != want {
			b.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestAHeadRecoversFromAResetByItself(t *testing.T) {
	onEveryRig(t, func(b bench) {
		head, err := actuator.New(b.Driver, actuator.DefaultOpts)
		must.Get(b.T, err)
		defer func() {
			must.Get(b.T, head.Halt())
			b.wantDriven(false)
		}()
		must.Get(b.T, head.Aim(actuator.Pose{Pan: actuator.Angle(15), Tilt: actuator.Angle(-9)}))
		arrive := func() {
			for start := time.Now(); !b.isAt([2]float64{15, -9}); time.Sleep(10 * time.Millisecond) {
				if time.Since(start) > 5*time.Second {
					b.Fatalf("the device is still at %v", b.angles())
				}
			}
		}
		arrive()
		b.reset()
		arrive()
	})
}

func TestAnAbsentDeviceGivesTheRemedy(t *testing.T) {
	onEveryRig(t, func(b bench) {
		open := b.openAbsent
		if open == nil {
			open = b.open
			b.unplug(true)
		}
		if got := b.wantPromptError("open", func() error { _, err := open(); return err }); !strings.Contains(got, b.remedy) {
			b.Errorf("got %q, want %q in it", got, b.remedy)
		}
	})
}
