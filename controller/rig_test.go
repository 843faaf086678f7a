package controller_test

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/measure/rig"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/models/builtin"
)

const second = time.Second

var room = sim.Room()

// smallRig is calibrated, and has a small picture, which is quick to paint.
func smallRig() simrig.Setup {
	spec := sim.DefaultSpec
	spec.Width, spec.Height = 320, 240
	return simrig.Known(spec, room)
}

// trial is a loop on a simulated rig that faces a card with a 7.
type trial struct {
	*simrig.Stand
	t      *testing.T
	path   sim.Path
	source camera.Source
	// Each step is taken once its time has come, and the last ends the loop.
	steps  []step
	events []string // answers, losses and faults
	faults []error
}

type step struct {
	at time.Duration
	do func()
}

func newTrial(t *testing.T, setup simrig.Setup, path sim.Path) *trial {
	t.Helper()
	r := &trial{Stand: must.Get(setup.Build(new(sim.VirtualTime), 1)), t: t, path: path}
	r.watch()
	return r
}

func (r *trial) watch() {
	card := simrig.NewCard(rand.New(rand.NewPCG(1, 1)), must.Get(mnist.Test())[:1])
	card.Height, card.Path = 12, r.path
	r.Show(card.Target)
	r.CountFixations()
	note := func(event string) {
		if len(r.events) == 0 || event != r.events[len(r.events)-1] {
			r.events = append(r.events, event)
		}
	}
	r.source, r.Loop.Source, r.Loop.Seeker = r.Loop.Source, r, newSeeker(r.t, builtin.Digits, nil)
	r.observe(controller.On(func(e controller.Event) error {
		switch e := e.(type) {
		case *controller.Result:
			note(map[bool]string{false: "nothing", true: e.Answers[0].Guess}[e.Answers[0].Found])
		case *controller.Sighting:
			if e.Lost {
				note("lost")
			}
		case *controller.Fault:
			note(map[bool]string{false: "fault", true: "stuck"}[errors.Is(e.Err, controller.ErrStuck)])
			r.faults = append(r.faults, e.Err)
		}
		return nil
	}))
}

func (r *trial) observe(o controller.Observer) { r.Loop.Observers = append(r.Loop.Observers, o) }

// eachStep adds an observer that never ends the loop.
func (r *trial) eachStep(do func(*controller.Step)) {
	r.observe(func(s *controller.Step) error { do(s); return nil })
}

func (r *trial) Next(ctx context.Context) (camera.Frame, error) {
	for ; len(r.steps) > 0 && r.Elapsed() >= r.steps[0].at; r.steps = r.steps[1:] {
		r.steps[0].do()
	}
	if len(r.steps) == 0 {
		return camera.Frame{}, io.EOF
	}
	return r.source.Next(ctx)
}

func (r *trial) run(events string, steps ...step) {
	r.t.Helper()
	r.steps = steps
	err := r.Loop.Run(r.t.Context())
	if got := strings.Join(r.events, " "); err != nil || got != events || r.Driven() || r.Log().Stalled > 0 {
		r.t.Errorf("%v; events %q, want %q; driven %v; %+v", err, got, events, r.Driven(), r.Log())
	}
}

func (r *trial) miss() float64 {
	target, _ := r.path(r.Elapsed())
	return r.Pose(r.Elapsed()).Angle(target)
}

func (r *trial) centredAt(at time.Duration) step {
	return step{at, func() {
		if r.miss() > 1.5 || !r.Driven() {
			r.t.Errorf("at %v the head is %.1f° from the target; driven %v", at, r.miss(), r.Driven())
		}
	}}
}

func (r *trial) restingAt(at time.Duration) step {
	return step{at, func() {
		if pose := r.Pose(at); r.Driven() || math.Abs(pose.Pan) > 1 {
			r.t.Errorf("at %v the head is at %v; driven %v", at, pose, r.Driven())
		}
	}}
}

// quiet returns the steps that check that nothing is written between two times.
func (r *trial) quiet(from, until time.Duration) []step {
	writes := 0
	return []step{{from, func() { writes = r.Log().Writes }}, r.centredAt(until), {until, func() {
		if more := r.Log().Writes - writes; more > 0 {
			r.t.Errorf("%d writes for a still target", more)
		}
	}}}
}

func TestOneMoveCentresATargetThatAppearsWhileTheHeadRestsAndSags(t *testing.T) {
	setup := smallRig()
	setup.Spec.Sag, setup.Spec.Roll, setup.Rig.Roll = 8, 4, 4
	r := newTrial(t, setup, sim.Still(sim.Direction{Pan: -21, Tilt: 5}).Between(3*second/2, time.Hour))
	r.run("nothing 7", slices.Concat([]step{r.restingAt(3 * second / 2), r.centredAt(1780 * time.Millisecond)}, r.quiet(2*second, 4*second))...)
}

func TestAHeadWithTheWrongGainHomesInAndThenHoldsStill(t *testing.T) {
	for _, gain := range []float64{0.7, 1.3} {
		bothRigs(t, func(t *testing.T, setup simrig.Setup) {
			t.Log("gain", gain)
			setup.Spec.Pan.Gain, setup.Spec.Tilt.Gain = gain, gain
			r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 13, Tilt: -8}))
			r.run("7", r.quiet(4*second, 5*second)...)
		})
	}
}

func TestASwingingTargetIsPursuedUntilItStops(t *testing.T) {
	for gain, limit := range map[float64]float64{1: 1.2, 1.1: 2.5} {
		swing, setup := sim.Swing(sim.Direction{Tilt: 8}, second), smallRig()
		setup.Spec.Pan.Gain = gain
		r := newTrial(t, setup, func(at time.Duration) (sim.Direction, bool) { return swing(min(at, 5*second)) })
		var steps []step
		squares := 0.0
		for at := 2 * second; at < 5*second; at += second / 10 {
			steps = append(steps, step{at, func() { squares += r.miss() * r.miss() / 30 }})
		}
		if r.run("7", append(steps, r.quiet(7*second, 8*second)...)...); math.Sqrt(squares) > limit {
			t.Errorf("gain %g: the RMS error is %.1f°", gain, math.Sqrt(squares))
		}
	}
}

func TestWithAFixedEyeEveryFixationIsInTheMiddle(t *testing.T) {
	setup := smallRig()
	setup.Rig.FixedEye = true
	r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 10, Tilt: 9}))
	r.observe(controller.On(func(f *controller.Fixation) error {
		if f.Gaze.X != 160 || f.Gaze.Y != 120 {
			t.Errorf("a fixation at %+v", f.Gaze)
		}
		return nil
	}))
	r.run("7", r.centredAt(4*second))
}

func TestALostTargetIsSoughtEverywhereAndThenTheHeadRestsUntilItsPatrol(t *testing.T) {
	setup := smallRig()
	setup.Rig.Explorer, setup.Rig.Patrol = controller.NewExplorer(setup.Head), 2*second
	r := newTrial(t, setup, func(at time.Duration) (sim.Direction, bool) {
		if at < 4*second {
			return sim.Direction{Pan: -70, Tilt: 40}, true
		}
		return sim.Direction{Pan: 65, Tilt: -30}, at > 10*second
	})
	r.run("7 lost nothing 7", r.centredAt(7*second/2), r.restingAt(10*second), r.centredAt(15*second))
}

func TestATargetThatLeavesTheHeadsReachIsHeldFromTheLimit(t *testing.T) {
	r := newTrial(t, smallRig(), func(at time.Duration) (sim.Direction, bool) {
		return sim.Direction{Pan: min(40*max(at.Seconds()-1, 0), 90)}, true
	})
	r.run("7", step{5 * second, func() {
		if pose := r.Pose(5 * second); pose.Pan < 76 || !r.Driven() {
			t.Errorf("the head is at %v; driven %v", pose, r.Driven())
		}
	}})
}

func TestTheLoopOutlastsAStalledCameraABrownOutAndBusErrors(t *testing.T) {
	r := newTrial(t, smallRig(), sim.Still(sim.Direction{Pan: 15, Tilt: 10}))
	r.Inject(sim.Fault{Trouble: sim.Stall, At: second, For: 2 * second},
		sim.Fault{Trouble: sim.BrownOut, At: 5 * second}, sim.Fault{Trouble: sim.BusErrors, At: 5 * second, For: 10 * time.Millisecond})
	r.run("7 fault lost 7 fault", r.centredAt(second), step{2 * second, func() {
		if r.Driven() || !r.Loop.Blind() {
			t.Error("the head is driven with no picture")
		}
	}}, r.centredAt(9*second/2), r.centredAt(6*second))
}

func TestAHeadThatDoesNotMoveThePictureIsReportedAndLeftToCool(t *testing.T) {
	for name, c := range map[string]struct {
		sim.Trouble
		target sim.Direction
	}{"exploring": {sim.NoPower, sim.Direction{Pan: 60}}, "holding": {sim.PanJam, sim.Direction{Pan: 16}}} {
		t.Run(name, func(t *testing.T) {
			setup := smallRig()
			setup.Rig.Explorer = controller.NewExplorer(setup.Head)
			r := newTrial(t, setup, sim.Still(c.target))
			r.Inject(sim.Fault{Trouble: c.Trouble, For: 4 * second})
			r.steps = []step{{4 * second, func() {
				if !slices.Contains(r.events, "stuck") || r.Driven() {
					t.Errorf("events %v; driven %v", r.events, r.Driven())
				}
			}}, r.centredAt(13 * second)}
			must.Do(t, r.Loop.Run(t.Context()))
		})
	}
}

func TestAMiswiredUncalibratedHeadIsStoppedShortOfItsEndStops(t *testing.T) {
	for way := 1; way < 8; way++ {
		setup := smallRig()
		setup.Spec = simrig.Wired(setup.Spec, way)
		setup.Spec.Tilt.MinStop, setup.Spec.Tilt.MaxStop, setup.Head, setup.Rig.Calibrated = -35, 35, actuator.DefaultOpts, false
		r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 2, Tilt: 1}))
		r.steps = []step{{10 * second, func() {}}}
		if err := r.Loop.Run(t.Context()); !errors.Is(err, controller.ErrWrongWay) || r.Driven() || r.Log().Stalled > 0 {
			t.Errorf("wiring %d: %v after %v; driven %v; %+v", way, err, r.events, r.Driven(), r.Log())
		}
	}
}

// A slow loop in real time, behind a camera that drops frames, must still place each one rightly.
func TestNoFrameIsPairedWithTheWrongPose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &trial{Stand: must.Get(smallRig().Build(actuator.RealTime{}, 1)), t: t, path: sim.Wander(sim.Direction{Pan: 18}, second, 1)}
		r.watch()
		r.Inject(sim.Fault{Trouble: sim.Drops, At: 2 * second, For: second})
		seen := 0
		r.observe(controller.On(func(s *controller.Sighting) error {
			target, _ := r.path(r.Exposed(s.Frame))
			if pan, tilt := must.Get(s.View.Direction(s.Gaze)).Degrees(); target.Angle(sim.Direction{Pan: pan, Tilt: tilt}) > 1.5 {
				t.Errorf("frame %d: placed at %.1f, %.1f, not %v", s.Frame, pan, tilt, target)
			}
			if seen++; seen%4 == 0 {
				time.Sleep(90 * time.Millisecond)
			}
			return nil
		}))
		if r.run("7", step{4 * second, func() {}}); seen < 40 {
			t.Errorf("followed in %d frames", seen)
		}
	})
}

func TestTheServosAreReleasedHoweverTheLoopEnds(t *testing.T) {
	errEnough := errors.New("enough")
	for _, end := range []string{"error", "panic", "cancel", "cancel while stuck"} {
		t.Run(end, func(t *testing.T) {
			r := newTrial(t, smallRig(), sim.Still(sim.Direction{Pan: 15}))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			driven := false
			r.steps = []step{{3 * second, func() {}}}
			r.observe(controller.On(func(*controller.Result) error {
				switch driven = r.Driven(); end {
				case "error":
					return errEnough
				case "panic":
					panic(errEnough)
				}
				for cancel(); end == "cancel while stuck" && r.Driven(); {
					time.Sleep(time.Millisecond)
				}
				return nil
			}))
			defer func() {
				_ = recover()
				if r.Clock.Sleep(second); !driven || r.Driven() {
					t.Errorf("driven while running: %v, and afterwards: %v", driven, r.Driven())
				}
			}()
			if err := r.Loop.Run(ctx); err == nil {
				t.Error("no error")
			}
		})
	}
}

type garbled struct {
	camera.Source
	when func() bool
}

func (g garbled) Next(ctx context.Context) (camera.Frame, error) {
	f, err := g.Source.Next(ctx)
	if g.when() {
		err = &camera.BadFrameError{Err: io.ErrUnexpectedEOF}
	}
	return f, err
}

func TestACameraThatGivesOnlyBadFramesLeavesTheHeadReleased(t *testing.T) {
	r := newTrial(t, smallRig(), sim.Still(sim.Direction{Pan: 15}))
	r.source = garbled{r.source, func() bool { return r.Elapsed() > second }}
	r.run("7 fault lost fault", r.centredAt(second), step{2 * second, func() {
		if r.Driven() || !r.Loop.Blind() {
			t.Error("the head is driven with no picture")
		}
	}})
}

func TestALoopNeedsOnlyASeekerAndASource(t *testing.T) {
	r := newTrial(t, smallRig(), sim.Still(sim.Direction{Pan: 15}))
	r.Loop.Observers = nil
	r.run("", r.centredAt(second))
	if err := new(controller.Loop).Run(t.Context()); err == nil {
		t.Error("a loop with neither has run")
	}
}

func TestRandomFaultsDoNoHarm(t *testing.T) {
	seeker, digits := newSeeker(t, builtin.Digits, nil), must.Get(mnist.Test())
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 1))
		if outcome, err := rig.RunWithFaults(t.Context(), smallRig(), seeker, rng, simrig.NewCard(rng, digits), 3*second); err != nil || outcome.Harm != (rig.Harm{}) {
			t.Errorf("seed %d: %+v, %v", seed, outcome, err)
		}
	}
}
