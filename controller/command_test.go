package controller_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim"
	"example.org/saccade/models/builtin"
)

// commanded is a trial with a remote, and a 7 that stands still to the right.
func commanded(t *testing.T) (r *trial, states *[]controller.State) {
	r, states = newTrial(t, smallRig(), sim.Still(sim.Direction{Pan: 15, Tilt: 5})), new([]controller.State)
	r.Loop.Remote = controller.NewRemote(r.Loop.Seeker)
	r.eachStep(func(s *controller.Step) {
		if *states = slices.Compact(append(*states, s.State)); s.Fixations > 0 && (s.State == controller.Paused || s.State == controller.Stopped) {
			t.Errorf("%d fixations while %s", s.Fixations, s.State)
		}
	})
	return r, states
}

func (r *trial) send(at time.Duration, c controller.Command, want error) step {
	return step{at, func() {
		if err := r.Loop.Remote.Send(c); !errors.Is(err, want) {
			r.t.Errorf("%+v at %v: %v, want %v", c, at, err, want)
		}
	}}
}

func (r *trial) order(at time.Duration, kind controller.CommandKind) step {
	return r.send(at, controller.Command{Kind: kind}, nil)
}

func TestNothingButResumeDrivesAStoppedHead(t *testing.T) {
	r, states := commanded(t)
	r.Inject(sim.Fault{Trouble: sim.Stall, At: 2 * second, For: 3 * second / 2})
	writes := 0
	r.run("7 lost fault 7", r.centredAt(second), r.order(second, controller.StopRig), step{second, func() {
		if writes = r.Log().Writes; r.Driven() {
			t.Error("still driven when Send returned")
		}
	}},
		r.send(1200*time.Millisecond, controller.Command{Kind: controller.Home}, controller.ErrOnHold),
		r.send(1200*time.Millisecond, controller.Command{Kind: controller.Look, X: 9, Y: 9}, controller.ErrOnHold),
		r.order(1300*time.Millisecond, controller.Pause), r.order(1400*time.Millisecond, controller.Find),
		step{3 * second / 2, func() { _ = r.Loop.Remote.Use(newSeeker(t, builtin.Digits, nil)) }},
		step{4 * second, func() {
			if r.Log().Writes != writes {
				t.Error("the servo board was written to during the stop")
			}
		}}, r.order(4*second, controller.Resume), r.centredAt(11*second/2))
	if want := []controller.State{"searching", "following", "stopped", "searching", "following"}; !slices.Equal(*states, want) {
		t.Errorf("states %v", *states)
	}
}

func TestAStopOvertakesTheFrameUnderWay(t *testing.T) {
	r, _ := commanded(t)
	pace := r.Loop.Pace
	r.Loop.Pace = func(fixations int) bool { // in the middle of the step's work
		_ = r.Loop.Remote.Send(controller.Command{Kind: controller.StopRig})
		return pace(fixations)
	}
	r.observe(controller.On(func(*controller.Move) error {
		if r.Clock.Sleep(30 * time.Millisecond); r.Loop.Remote.Hold() == controller.Stopped && r.Driven() {
			t.Error("a move got past the stop")
		}
		return nil
	}))
	r.run("7 lost", step{second, func() {}})
}

type silent struct {
	camera.Source
	waiting chan struct{}
	when    func() bool
}

func (s silent) Next(ctx context.Context) (camera.Frame, error) {
	if s.when() {
		close(s.waiting)
		<-ctx.Done()
	}
	return s.Source.Next(ctx)
}

func TestAStopNeedsNoFrame(t *testing.T) {
	r, _ := commanded(t)
	source := silent{r.source, make(chan struct{}), r.Driven}
	r.Loop.Source = source
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- r.Loop.Run(ctx) }()
	<-source.waiting
	if err := r.Loop.Remote.Send(controller.Command{Kind: controller.StopRig}); err != nil || r.Driven() {
		t.Errorf("%v; driven %v", err, r.Driven())
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the loop ended with %v", err)
	}
	if !errors.Is(r.Loop.Remote.Send(controller.Command{Kind: controller.Resume}), controller.ErrEnded) {
		t.Error("a loop that has ended takes commands")
	}
}

func TestAPauseHoldsTheHeadWhereItIs(t *testing.T) {
	r, states := commanded(t)
	r.run("7 lost 7", slices.Concat([]step{r.order(second, controller.Pause)}, r.quiet(3*second/2, 3*second),
		[]step{r.order(3*second, controller.Resume), r.centredAt(7 * second / 2)})...)
	if !slices.Contains(*states, controller.Paused) {
		t.Errorf("states %v", *states)
	}
}

func TestLookTurnsTheHeadThereAndHomeBringsItBack(t *testing.T) {
	r, _ := commanded(t)
	r.run("7 lost nothing 7", r.send(second, controller.Command{Kind: controller.Look, X: 320, Y: 120}, nil),
		r.send(3*second/2, controller.Command{Kind: controller.Look, X: 320, Y: 120}, nil), step{3 * second, func() {
			if pan, want := r.Pose(3*second).Pan, 15+sim.DefaultSpec.FieldOfView; math.Abs(pan-want) > 3 {
				t.Errorf("the head is at %.1f°, not %.1f°", pan, want)
			}
		}}, r.order(3*second, controller.Home), r.centredAt(5*second))
}

func TestFindDropsAnotherLabelAndKeepsItsOwn(t *testing.T) {
	r, _ := commanded(t)
	find := func(at time.Duration, label string) step {
		return r.send(at, controller.Command{Kind: controller.Find, Label: label}, nil)
	}
	r.run("7 lost nothing 7", find(second, "7"), find(3*second/2, "3"), find(2*second, ""), r.centredAt(3*second))
}

func TestARemoteRefusesNonsense(t *testing.T) {
	r, _ := commanded(t)
	r.run("7", step{second, func() {
		for _, c := range []controller.Command{{}, {Kind: "dance"}, {Kind: controller.Use}, {Kind: controller.Forget}, {Kind: controller.Find, Label: "cat"},
			{Kind: controller.Look, X: 321}, {Kind: controller.Look, Y: -1}, {Kind: controller.Look, X: math.NaN()}} {
			if r.Loop.Remote.Send(c) == nil {
				t.Errorf("%+v was taken", c)
			}
		}
		var err error
		for err == nil {
			err = r.Loop.Remote.Send(controller.Command{Kind: controller.Resume})
		}
		if !errors.Is(err, controller.ErrBacklog) || r.Loop.Remote.Send(controller.Command{Kind: controller.StopRig}) != nil {
			t.Errorf("%v, or a stop was refused", err)
		}
	}})
}

func TestObserversSeeEveryFixationAndStage(t *testing.T) {
	r, _ := commanded(t)
	r.Loop.Seeker.Trace = true
	var guessed, followed, counted int
	var last []controller.Track
	var stages controller.Stages
	r.observe(controller.On(func(f *controller.Fixation) error {
		if stages.Add(f.Stages); f.Following {
			followed++
		} else if f.Guess != "" {
			guessed++
		}
		return nil
	}))
	r.eachStep(func(s *controller.Step) { counted, last = counted+s.Fixations, slices.Clone(s.Tracks) })
	r.run("7", step{second, func() {}})
	if guessed == 0 || followed == 0 || counted != guessed+followed || len(last) != 1 || last[0].Label != "7" {
		t.Errorf("searched %d, followed %d, counted %d; tracks %+v", guessed, followed, counted, last)
	}
	if min(stages.Retina, stages.Where, stages.Fovea, stages.What, stages.Decision) <= 0 {
		t.Errorf("a stage is missing from %+v", stages)
	}
}

func TestUnpauseEndsAPauseAndNeverAStop(t *testing.T) {
	r, states := commanded(t)
	r.run("7 lost 7 lost", r.order(second, controller.Pause), r.order(3*second/2, controller.Unpause), r.centredAt(2*second),
		r.order(2*second, controller.Pause), r.order(2*second, controller.StopRig),
		r.send(2*second, controller.Command{Kind: controller.Unpause}, controller.ErrOnHold),
		step{2 * second, func() { r.Loop.Obey(controller.Command{Kind: controller.Unpause}) }}, step{3 * second, func() {}})
	if want := []controller.State{"searching", "following", "paused", "following", "stopped"}; !slices.Equal(*states, want) {
		t.Errorf("states %v", *states)
	}
}

func TestLookGoesByThePoseOfThePictureThatWasClicked(t *testing.T) {
	r, _ := commanded(t)
	earlier := actuator.Pose{Pan: actuator.Angle(-40), Tilt: actuator.Angle(10)}
	r.run("7 lost nothing", r.send(second, controller.Command{Kind: controller.Look, X: 160, Y: 120, From: &earlier}, nil), step{2 * second, func() {
		if at := r.Pose(2 * second); at.Angle(sim.Direction{Pan: -40, Tilt: 10}) > 1.5 {
			t.Errorf("the head is at %v", at)
		}
	}})
}

func TestAFollowedTargetHasThePresentFramesConfidence(t *testing.T) {
	r := newTrial(t, smallRig(), sim.Still(sim.Direction{Pan: 15, Tilt: 5}).Between(0, second))
	var held []float64
	r.eachStep(func(s *controller.Step) {
		for _, target := range s.Tracks {
			held = append(held, target.Confidence)
		}
	})
	r.run("7 lost nothing", step{3 * second / 2, func() {}})
	if there, gone := held[len(held)-5], held[len(held)-1]; there < 0.8 || gone > 0.1 {
		t.Errorf("the confidence is %.2f while the card is there, and %.2f once it has gone", there, gone)
	}
}
