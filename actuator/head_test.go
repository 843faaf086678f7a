package actuator_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"periph.io/x/conn/v3/i2c/i2ctest"
	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pca9685/pca9685test"
)

const ms = time.Millisecond

// rig is a head on the real driver and an emulated chip, with a clock that the
// test moves. It turns 100° a second, 30 ms late, and settles in 50 ms.
type rig struct {
	*actuator.Head
	t    *testing.T
	chip *pca9685test.Chip
	bus  *i2ctest.Record
	now  time.Time
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, chip: pca9685test.New(), now: time.Unix(1000, 0)}
	r.bus = &i2ctest.Record{Bus: r.chip}
	driver, err := pca9685.New(r.bus, pca9685.DefaultOpts)
	if err != nil {
		t.Fatal(err)
	}
	r.Head, err = actuator.New(driver, actuator.Opts{
		Pan:    actuator.Range{Min: -45 * physic.Degree, Max: 45 * physic.Degree},
		Tilt:   actuator.Range{Min: -18 * physic.Degree, Max: 27 * physic.Degree},
		Speed:  100 * actuator.DegreePerSecond,
		Delay:  30 * ms,
		Settle: 50 * ms,
		Now:    func() time.Time { return r.now },
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) aim(pan, tilt float64) actuator.Move {
	r.t.Helper()
	pose, err := actuator.Degrees(pan, tilt)
	if err != nil {
		r.t.Fatal(err)
	}
	move, err := r.Aim(pose)
	if err != nil {
		r.t.Fatal(err)
	}
	return move
}

func (r *rig) wantSettles(move actuator.Move, want time.Duration) {
	r.t.Helper()
	if got := move.Settles.Sub(r.now); (got - want).Abs() > time.Microsecond {
		r.t.Errorf("the move to %v settles in %v, want %v", move.To, got, want)
	}
}

func (r *rig) wantPose(after time.Duration, pan, tilt float64, still bool) {
	r.t.Helper()
	pose, gotStill := r.PoseAt(r.now.Add(after))
	if gotPan, gotTilt := pose.Degrees(); math.Hypot(gotPan-pan, gotTilt-tilt) > 1e-3 || gotStill != still {
		r.t.Errorf("after %v: got %v, still %v; want %v, %v, still %v", after, pose, gotStill, pan, tilt, still)
	}
}

func (r *rig) driven() bool { return r.chip.Pulse(0) != 0 || r.chip.Pulse(1) != 0 }

func TestDegreesRefusesNonNumbers(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, angles := range [][2]float64{{bad, 0}, {0, bad}} {
			if pose, err := actuator.Degrees(angles[0], angles[1]); err == nil {
				t.Errorf("%v gave %v", angles, pose)
			}
		}
	}
}

func TestNewRefusesBadOpts(t *testing.T) {
	for name, spoil := range map[string]func(*actuator.Opts){
		"crossed limits":  func(o *actuator.Opts) { o.Tilt.Min = o.Tilt.Max + 1 },
		"over half a lap": func(o *actuator.Opts) { o.Pan.Max = 181 * physic.Degree },
		"no speed":        func(o *actuator.Opts) { o.Speed = 0 },
		"NaN speed":       func(o *actuator.Opts) { o.Speed = actuator.Speed(math.NaN()) },
		"negative delay":  func(o *actuator.Opts) { o.Delay = -ms },
	} {
		opts := actuator.DefaultOpts
		spoil(&opts)
		if _, err := actuator.New(nil, opts); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestAimStaysWithinLimits(t *testing.T) {
	r := newRig(t)
	if r.driven() {
		t.Error("the servos are driven before the first Aim")
	}
	for _, c := range []struct {
		pan, tilt           float64
		panPulse, tiltPulse int // µs
	}{
		{9, -9, 1600, 1400},
		{46, 28, 2000, 1800},
		{-46, -19, 1000, 1300},
		{1e300, -1e300, 2000, 1300},
	} {
		move := r.aim(c.pan, c.tilt)
		pan, tilt := move.To.Degrees()
		if pan != min(max(c.pan, -45), 45) || tilt != min(max(c.tilt, -18), 27) {
			t.Errorf("%v, %v: commanded %v", c.pan, c.tilt, move.To)
		}
		for channel, want := range []int{c.panPulse, c.tiltPulse} {
			if got := r.chip.Pulse(channel); (got - time.Duration(want)*time.Microsecond).Abs() > 3*time.Microsecond {
				t.Errorf("%v, %v: channel %d has %v, want %d µs", c.pan, c.tilt, channel, got, want)
			}
		}
	}
}

func TestUnchangedPoseWritesNothing(t *testing.T) {
	r := newRig(t)
	first := r.aim(50, 0)
	before := len(r.bus.Ops)
	r.now = r.now.Add(time.Minute)
	if again := r.aim(60, 0); again != first || len(r.bus.Ops) != before {
		t.Errorf("got %v after %d transactions, want %v after none", again, len(r.bus.Ops)-before, first)
	}
}

func TestPoseFollowsTheCommands(t *testing.T) {
	r := newRig(t)
	r.now = r.aim(0, 0).Settles
	r.wantSettles(r.aim(40, -10), 480*ms)
	r.wantPose(29*ms, 0, 0, true)
	r.wantPose(80*ms, 5, -5, false)
	r.wantPose(230*ms, 20, -10, false)
	r.wantPose(479*ms, 40, -10, false)
	r.wantPose(481*ms, 40, -10, true)

	// A reversal takes over from where the head has got to, after the delay.
	r.now = r.now.Add(200 * ms)
	r.wantSettles(r.aim(0, -10), 280*ms)
	r.wantPose(-120*ms, 5, -5, false)
	r.wantPose(30*ms, 20, -10, false)
	r.wantPose(180*ms, 5, -10, false)
}

func TestFirstMoveAllowsForAnyStart(t *testing.T) {
	r := newRig(t)
	r.wantPose(0, 0, 0, false)
	r.wantSettles(r.aim(20, 0), (30+1100+50)*ms)
	r.wantPose(time.Second, 20, 0, false)
	r.wantPose(1181*ms, 20, 0, true)
}

// A servo that starts anywhere and obeys the model must be on target whenever
// the head says so, however the first moves interrupt one another.
func TestStillMeansOnTarget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stills := 0
	for range 50 {
		r := newRig(t)
		pan := 180*random.Float64() - 90
		target := pan
		pending := map[int]float64{} // by the step at which the command takes effect
		for step := range 300 {
			if pose, still := r.PoseAt(r.now); still {
				stills++
				if estimate, _ := pose.Degrees(); math.Abs(estimate-pan) > 1e-3 {
					t.Fatalf("step %d: said to be still at %v, but at %v", step, estimate, pan)
				}
			}
			if step == 0 || random.IntN(40) == 0 {
				pending[step+3], _ = r.aim(90*random.Float64()-45, 0).To.Degrees()
			}
			if next, ok := pending[step]; ok {
				target = next
			}
			pan += min(max(target-pan, -1), 1)
			r.now = r.now.Add(10 * ms)
		}
	}
	if stills < 1000 {
		t.Errorf("still in only %d of 15000 steps", stills)
	}
}

func TestOldCommandsAreForgotten(t *testing.T) {
	r := newRig(t)
	first := r.aim(0, 0).Settles
	r.now = first
	for i := 1; i <= 256; i++ {
		if _, still := r.PoseAt(first); !still {
			t.Fatalf("forgotten after %d commands", i)
		}
		r.now = r.aim(float64(i%2), 0).Settles
	}
	if _, still := r.PoseAt(first); still {
		t.Error("the history has no bound")
	}
}

func TestFailedAimLosesThePose(t *testing.T) {
	r := newRig(t)
	r.now = r.aim(10, 0).Settles.Add(time.Second)
	r.chip.FailNext(100)
	if _, err := r.Aim(actuator.Pose{}); !errors.Is(err, pca9685test.ErrBus) {
		t.Fatalf("got %v, want a bus error", err)
	}
	r.wantPose(-ms, 10, 0, true)
	r.wantPose(time.Hour, 10, 0, false)

	r.chip.FailNext(0)
	r.chip.BrownOut()
	r.wantSettles(r.aim(10, 0), (30+1000+50)*ms)
	if !r.driven() {
		t.Error("the pose from before the error was not sent again")
	}
}

func TestHaltIsRetriedUntilItWorks(t *testing.T) {
	r := newRig(t)
	r.now = r.aim(10, 0).Settles
	r.chip.FailNext(100)
	if err := r.Halt(); !errors.Is(err, pca9685test.ErrBus) {
		t.Errorf("Halt on a dead bus: got %v", err)
	}
	r.chip.FailNext(0)
	if _, err := r.Aim(actuator.Pose{}); !errors.Is(err, actuator.ErrHalted) {
		t.Errorf("Aim after Halt: got %v", err)
	}
	if err := r.Halt(); err != nil || r.driven() {
		t.Errorf("second Halt: got %v, driven %v", err, r.driven())
	}
	r.wantPose(ms, 10, 0, false)

	r.chip.FailNext(100) // as when the bus has been closed
	if err := r.Halt(); err != nil {
		t.Errorf("third Halt: %v", err)
	}
}

func TestHaltBeatsConcurrentAims(t *testing.T) {
	r := newRig(t)
	var aiming, all sync.WaitGroup
	aiming.Add(3)
	for range 3 {
		all.Go(func() {
			_, err := r.Aim(actuator.Pose{})
			aiming.Done()
			for pan := physic.Angle(1); err == nil; pan++ {
				r.PoseAt(r.now)
				_, err = r.Aim(actuator.Pose{Pan: pan})
			}
			if !errors.Is(err, actuator.ErrHalted) {
				t.Error(err)
			}
		})
		all.Go(func() {
			aiming.Wait()
			if err := r.Halt(); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if r.driven() {
		t.Error("the servos are driven after Halt")
	}
}
