package controller_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// bothRigs runs a test on a calibrated head and on one that is not.
func bothRigs(t *testing.T, test func(*testing.T, simrig.Setup)) {
	for _, calibrated := range []bool{true, false} {
		t.Run(fmt.Sprint("calibrated ", calibrated), func(t *testing.T) {
			setup := smallRig()
			if !calibrated {
				setup.Head, setup.Rig.Calibrated = actuator.DefaultOpts, false
			}
			test(t, setup)
		})
	}
}

func TestACamerasOwnClockIsLearntAndIgnored(t *testing.T) {
	bothRigs(t, func(t *testing.T, setup simrig.Setup) {
		r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 12, Tilt: -6}).Between(6*second, time.Hour))
		r.Inject(sim.Fault{Trouble: sim.Overlay, For: time.Hour})
		r.steps = []step{{3 * second, func() {
			if !slices.Contains(r.events, "lost") {
				t.Errorf("the clock has not been found and given up: %v", r.events)
			}
			r.events = nil
		}}, r.restingAt(6 * second), r.centredAt(8 * second)}
		if err := r.Loop.Run(t.Context()); err != nil || !slices.Equal(r.events, []string{"nothing", "7"}) {
			t.Errorf("%v; events after the first three seconds: %v", err, r.events)
		}
	})
}

func TestARealTargetIsNotTakenForAnOverlay(t *testing.T) {
	for name, path := range map[string]sim.Path{
		"at a steady speed": func(at time.Duration) (sim.Direction, bool) { return sim.Direction{Pan: 5*at.Seconds() - 15}, true },
		"beyond the tilt's limit": func(at time.Duration) (sim.Direction, bool) {
			return sim.Direction{Pan: 4 * max(at.Seconds()-2, 0), Tilt: 14}, true
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothRigs(t, func(t *testing.T, setup simrig.Setup) {
				setup.Head.Tilt.Max = actuator.Angle(4)
				newTrial(t, setup, path).run("7", step{6 * second, func() {}})
			})
		})
	}
}

func TestNorIsOneThatMovesOnByJustTheHeadsTurnInEachSlowFrame(t *testing.T) {
	bothRigs(t, func(t *testing.T, setup simrig.Setup) {
		setup.Spec.FrameRate = 1
		newTrial(t, setup, func(at time.Duration) (sim.Direction, bool) { return sim.Direction{Pan: 4*at.Seconds() - 15}, true }).
			run("7", step{9 * second, func() {}})
	})
}

func TestNorIsACardOnAPlainWallBeforeTheServosHavePower(t *testing.T) {
	setup := smallRig()
	setup.World = sim.Void()
	r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 24}))
	r.Inject(sim.Fault{Trouble: sim.NoPower, For: 4 * second})
	r.steps = []step{r.centredAt(12 * second)}
	must.Do(t, r.Loop.Run(t.Context()))
}

func TestAClockIsLearntByAHeadThatCannotTurnTowardsIt(t *testing.T) {
	bothRigs(t, func(t *testing.T, setup simrig.Setup) {
		setup.Head.Pan.Range, setup.Head.Tilt.Max = actuator.Range{}, 0
		r := newTrial(t, setup, sim.Still(sim.Direction{Tilt: -10}).Between(5*second, time.Hour))
		r.Inject(sim.Fault{Trouble: sim.Overlay, For: time.Hour})
		r.steps = []step{r.centredAt(8 * second)}
		must.Do(t, r.Loop.Run(t.Context()))
	})
}

func TestAFrozenPictureIsReportedAsSuchAndMovesTheHeadNoFurther(t *testing.T) {
	bothRigs(t, func(t *testing.T, setup simrig.Setup) {
		r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 9}))
		r.Inject(sim.Fault{Trouble: sim.Frozen, For: 9 * second})
		furthest := 0.0
		r.eachStep(func(*controller.Step) { furthest = max(furthest, math.Abs(r.Pose(r.Elapsed()).Pan)) })
		r.run("7 fault lost 7", step{17 * second / 2, func() {
			if len(r.faults) != 1 || !errors.Is(r.faults[0], controller.ErrFrozen) || r.Driven() || r.Loop.State() != controller.Blind {
				t.Errorf("faults %v; driven %v; %s", r.faults, r.Driven(), r.Loop.State())
			}
		}}, r.centredAt(12*second))
		if furthest > 11 {
			t.Errorf("the head went to %.1f°", furthest)
		}
	})
}

func TestAJamThatLookedLikeAFrozenPictureIsOutlasted(t *testing.T) {
	setup := smallRig()
	setup.Spec.Noise = 0
	r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 16}))
	r.Inject(sim.Fault{Trouble: sim.PanJam, For: 3 * second})
	r.run("7 fault lost 7", r.centredAt(10*second))
}

func TestAPictureWithoutNoiseIsNotFrozen(t *testing.T) {
	for name, world := range map[string]*sim.Panorama{"room": room, "void": sim.Void()} {
		t.Run(name, func(t *testing.T) {
			setup := smallRig()
			setup.World, setup.Spec.Noise, setup.Rig.Explorer = world, 0, controller.NewExplorer(setup.Head)
			r := newTrial(t, setup, sim.Still(sim.Direction{Pan: -65, Tilt: 30}))
			r.run("7", r.centredAt(6*second))
		})
	}
}

// reencoded changes a few rows of each frame, as encoding one picture again and again does.
type reencoded struct{ camera.Source }

func (r reencoded) Next(ctx context.Context) (camera.Frame, error) {
	f, err := r.Source.Next(ctx)
	f.Planes[0].Pix = slices.Clone(f.Planes[0].Pix)
	for i := range len(f.Planes[0].Pix) / 10 {
		f.Planes[0].Pix[i] ^= byte(f.Seq % 2)
	}
	return f, err
}

func TestSoIsAFrozenPictureThatIsEncodedAnew(t *testing.T) {
	bothRigs(t, func(t *testing.T, setup simrig.Setup) {
		r := newTrial(t, setup, sim.Still(sim.Direction{Pan: 9}))
		r.Inject(sim.Fault{Trouble: sim.Frozen, For: time.Hour})
		r.source = reencoded{r.source}
		r.run("7 fault lost", step{5 * second, func() {}})
		if furthest := r.Log().Longest[0]; !errors.Is(cmp.Or(r.faults...), controller.ErrFrozen) || furthest > 1650*time.Microsecond {
			t.Errorf("%v, after a pulse of %v", r.faults, furthest)
		}
	})
}
