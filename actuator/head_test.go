package actuator_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

const ms = time.Millisecond

func pose(pan, tilt float64) actuator.Pose { return must.Get(actuator.Degrees(pan, tilt)) }

// recorder is a real driver whose setpoints are kept.
type recorder struct {
	actuator.Driver
	clock actuator.Clock
	times []time.Time
	sets  []actuator.Angles
}

func (r *recorder) Set(a actuator.Angles) error {
	r.times, r.sets = append(r.times, r.clock.Now()), append(r.sets, a)
	return r.Driver.Set(a)
}

// rig is a head at home on a simulated gimbal, with no camera latency.
type rig struct {
	*actuator.Head
	sim  *sim.Rig
	log  *recorder
	time *sim.VirtualTime
}

func newRig(t *testing.T, spec sim.Spec, change func(*actuator.Opts)) rig {
	t.Helper()
	r := rig{time: new(sim.VirtualTime)}
	spec.Latency = 0
	opts := simrig.Known(spec, nil).Head
	if opts.Clock = r.time; change != nil {
		change(&opts)
	}
	r.sim = sim.New(spec, sim.Void(), r.time, 1)
	r.log = &recorder{Driver: must.Get(pca9685.New(r.sim.Bus(), pca9685.DefaultOpts)), clock: r.time}
	r.Head = must.Get(actuator.New(r.log, opts))
	if r.sim.Driven() || r.PoseAt(r.time.Now()).State != actuator.Unknown {
		t.Fatal("the head is driven, or thought to be somewhere, before its first move")
	}
	r.aim(0, 0)
	return r
}

func (r rig) aim(pan, tilt float64) {
	must.Get(0, r.Aim(pose(pan, tilt)))
	r.time.Sleep(time.Second)
}

func (r rig) miss(p actuator.Pose) float64 {
	at := r.sim.Pose(r.sim.Elapsed())
	return p.Distance(pose(at.Pan, at.Tilt))
}

// wildCourse is made of the extremes of each of its types.
func wildCourse(rng *rand.Rand, now time.Time) actuator.Course {
	float := func() float64 {
		return []float64{0, 0, 0, 0, 5e-324, 1e300, -1e300, 1e300, -1e300, math.MaxFloat64, math.Inf(-1), math.NaN()}[rng.IntN(12)]
	}
	angle := func() physic.Angle { return []physic.Angle{0, math.MinInt64, math.MaxInt64}[rng.IntN(3)] }
	return actuator.Course{
		At:           []time.Time{{}, now, now.AddDate(1000, 0, 0)}[rng.IntN(3)],
		Pose:         actuator.Pose{Pan: angle(), Tilt: angle()},
		Velocity:     [2]actuator.Speed{actuator.Speed(float()), actuator.Speed(float())},
		Acceleration: [2]actuator.Acceleration{actuator.Acceleration(float()), actuator.Acceleration(float())},
	}
}

func TestNoCallerCanPassTheLimitsOfTravelSpeedOrAcceleration(t *testing.T) {
	for _, limits := range [][2]float64{{400, 20000}, {60, 300}, {500, 2000}} {
		r := newRig(t, sim.DefaultSpec, func(o *actuator.Opts) {
			o.MaxSpeed, o.MaxAcceleration = actuator.Speed(limits[0]), actuator.Acceleration(limits[1])
		})
		rng, opts, dt := rand.New(rand.NewPCG(1, 1)), r.Opts(), r.log.Traits().Interval
		for i := range 900 {
			c := actuator.Course{At: r.time.Now(), Pose: pose(80*rng.NormFloat64(), 60*rng.NormFloat64())}
			if rng.IntN(2) == 0 {
				c.Velocity[rng.IntN(2)], c.Acceleration[rng.IntN(2)] = actuator.Speed(500*rng.NormFloat64()), actuator.Acceleration(1e4*rng.NormFloat64())
			}
			must.Get(0, r.Pursue(c))
			if i >= 600 {
				_ = r.Pursue(wildCourse(rng, r.time.Now())) // refused or not, the limits hold
			}
			r.time.Sleep(time.Duration(rng.ExpFloat64() * float64(100*ms)))
		}
		fastest := 0.0
		for axis, travel := range [2]actuator.Range{opts.Pan.Range, opts.Tilt.Range} {
			for i, before := 1, 0.0; i < len(r.log.sets); i++ {
				at, gap := r.log.sets[i][axis], r.log.times[i].Sub(r.log.times[i-1])
				speed := actuator.InDegrees(at-r.log.sets[i-1][axis]) / dt.Seconds()
				if gap > dt { // it has stopped in between
					speed, before = max(math.Abs(speed), math.Abs(before)), 0
				}
				if travel.Clamp(at) != at || gap < dt || math.Abs(speed) > limits[0]+0.01 || math.Abs(speed-before) > limits[1]*dt.Seconds()+0.01 {
					t.Fatalf("limits %v, setpoint %d: %v after %v, at %g°/s from %g°/s", limits, i, at, gap, speed, before)
				}
				fastest, before = max(fastest, speed), actuator.InDegrees(at-r.log.sets[i-1][axis])/dt.Seconds()
			}
		}
		if fastest < 0.9*limits[0] || r.sim.Log().Stalled > 0 {
			t.Errorf("limits %v: at most %g°/s, and %v against a stop", limits, fastest, r.sim.Log().Stalled)
		}
	}
}

func TestAMoveArrivesDespiteBacklashAndItsEstimateKeepsUp(t *testing.T) {
	spec := simrig.Wired(sim.DefaultSpec, 3)
	spec.Backlash, spec.Pan.MinStop, spec.Pan.MaxStop, spec.Tilt.Horn, spec.Tilt.Gain = 3, -60, 60, 7, 1.2
	r, rng := newRig(t, spec, nil), rand.New(rand.NewPCG(2, 2))
	r.aim(10, 10)
	for range 40 {
		to, states := pose(100*rng.Float64()-50, 60*rng.Float64()-30), []actuator.State(nil)
		must.Get(0, r.Aim(to))
		for range 100 {
			b := r.PoseAt(r.time.Now())
			if miss := r.miss(b.Pose); miss > 7 || b.AtRest() && miss > 0.8 {
				t.Fatalf("%+v is %.1f° from the head", b, miss)
			}
			if len(states) == 0 || states[len(states)-1] != b.State {
				states = append(states, b.State)
			}
			r.time.Sleep(5 * ms)
		}
		if miss := r.miss(to); miss > 0.6 || [3]actuator.State(states) != [3]actuator.State{actuator.Waiting, actuator.Moving, actuator.Arrived} {
			t.Fatalf("%.1f° from %v, after the states %v", miss, to, states)
		}
	}
}

func TestPursuitLeadsByTheLatencyAndStopsWhenItIsLeftAlone(t *testing.T) {
	r := newRig(t, sim.DefaultSpec, nil)
	start := r.time.Now()
	for range 30 {
		seen := r.time.Now().Add(-70 * ms)
		must.Get(0, r.Pursue(actuator.Course{At: seen, Pose: pose(40*seen.Sub(start).Seconds(), 0), Velocity: [2]actuator.Speed{40}}))
		r.time.Sleep(time.Second / 30)
	}
	if miss := r.miss(pose(40, 0)); miss > 0.8 {
		t.Errorf("%.1f° from the target", miss)
	}
	if r.time.Sleep(5 * time.Second); r.miss(pose(50, 0)) > 2 {
		t.Errorf("it ran on to %v", r.sim.Pose(r.sim.Elapsed()))
	}
}

func TestWhatIsNoDirectionIsRefused(t *testing.T) {
	r := newRig(t, sim.DefaultSpec, nil)
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		_, err := actuator.Degrees(0, bad)
		opts := r.Opts()
		opts.Tilt.Gain = bad
		if _, optsErr := actuator.New(r.log, opts); err == nil || optsErr == nil ||
			r.Pursue(actuator.Course{Velocity: [2]actuator.Speed{actuator.Speed(bad)}}) == nil ||
			r.Pursue(actuator.Course{Acceleration: [2]actuator.Acceleration{1: actuator.Acceleration(bad)}}) == nil {
			t.Errorf("%v is accepted", bad)
		}
	}
	opts := r.Opts()
	opts.Pan.Max = actuator.Angle(100)
	if _, err := actuator.New(r.log, opts); err == nil || len(r.log.sets) != 1 {
		t.Errorf("travel beyond the motor's reach gives %v, and there are %d setpoints", err, len(r.log.sets))
	}
}

func TestAHeadThatHoldsStillWritesNothingButMendsABrownOut(t *testing.T) {
	r := newRig(t, sim.DefaultSpec, nil)
	r.aim(20, 30)
	writes := r.sim.Log().Writes
	if r.aim(20, 30); r.sim.Log().Writes != writes {
		t.Errorf("%d writes", r.sim.Log().Writes-writes)
	}
	r.sim.Inject(sim.Fault{Trouble: sim.BrownOut, At: r.sim.Elapsed() + ms})
	r.time.Sleep(600 * ms)
	if fatal, err := r.Fault(); fatal || err == nil || !r.sim.Driven() || r.miss(pose(20, 30)) > 0.8 {
		t.Errorf("fault %v, fatal %v, at %v", err, fatal, r.sim.Pose(r.sim.Elapsed()))
	}
}

func TestBusErrorsAreOutlastedForTwoSeconds(t *testing.T) {
	r := newRig(t, sim.DefaultSpec, nil)
	r.sim.Inject(sim.Fault{Trouble: sim.BusErrors, At: r.sim.Elapsed() + 25*ms, For: 20 * ms})
	r.aim(-60, 0)
	if fatal, err := r.Fault(); fatal || err == nil || r.miss(pose(-60, 0)) > 0.6 {
		t.Errorf("fault %v, fatal %v, at %v", err, fatal, r.sim.Pose(r.sim.Elapsed()))
	}
	r.sim.Inject(sim.Fault{Trouble: sim.BusErrors, At: r.sim.Elapsed() + ms, For: 700 * ms})
	r.time.Sleep(3 * time.Second)
	if fatal, _ := r.Fault(); !fatal || r.Aim(pose(0, 0)) == nil || r.sim.Driven() {
		t.Errorf("fatal %v, driven %v", fatal, r.sim.Driven())
	}
}

func TestRestLastsUntilTheNextMoveAndHaltForGood(t *testing.T) {
	r := newRig(t, sim.DefaultSpec, nil)
	err := r.Rest()
	if r.time.Sleep(time.Second); err != nil || r.sim.Driven() || r.PoseAt(r.time.Now()).State != actuator.Limp || r.miss(pose(0, 0)) < 2 {
		t.Errorf("resting: %v, %+v", err, r.PoseAt(r.time.Now()))
	}
	if r.aim(0, 0); r.miss(pose(0, 0)) > 0.8 {
		t.Error("it has not come back from its sag")
	}
	_ = r.Aim(pose(70, 0))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			must.Do(t, r.Halt())
		})
	}
	r.time.Sleep(time.Second)
	if all.Wait(); !errors.Is(r.Aim(pose(5, 5)), actuator.ErrHalted) || r.sim.Driven() {
		t.Error("it is driven after Halt")
	}
}

func TestDriverFuncsKeepToTheirReach(t *testing.T) {
	for reach, want := range map[float64][2]float64{0: {90, -45}, 30: {30, -30}} {
		var got [2]float64
		driver := actuator.DriverFuncs{Reach: reach, Move: func(first, second float64) error {
			got = [2]float64{first, second}
			return nil
		}}
		if err := driver.Set(actuator.Angles{actuator.Angle(120), actuator.Angle(-45)}); err != nil || got != want {
			t.Errorf("with a reach of %g: %v, %v", reach, got, err)
		}
	}
}
