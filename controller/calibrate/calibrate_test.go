package calibrate_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/measure/rig"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

var room = sim.Room()

// smallSpec has a small picture and little travel, so that it is quick.
func smallSpec(way int) sim.Spec {
	spec := simrig.Wired(sim.DefaultSpec, way)
	spec.Width, spec.Height = 256, 192
	spec.Pan.MinStop, spec.Pan.MaxStop, spec.Tilt.MinStop, spec.Tilt.MaxStop = -40, 40, -32, 36
	return spec
}

// run calibrates a rig whose settings know nothing but its camera's orientation.
func run(ctx context.Context, t *testing.T, setup simrig.Setup, change func(*simrig.Stand, *calibrate.Job)) (simrig.Setup, calibrate.Result, error) {
	t.Helper()
	setup.Head = actuator.DefaultOpts
	stand := must.Get(setup.Build(new(sim.VirtualTime), 1))
	job := stand.Calibration()
	if change != nil {
		change(stand, &job)
	}
	result, err := calibrate.Run(ctx, job)
	if stand.Clock.Sleep(time.Second); stand.Driven() || stand.Log().Stalled > 4*time.Second+16*time.Duration(setup.Spec.Latency-70)*time.Millisecond {
		t.Errorf("driven %v; %+v", stand.Driven(), stand.Log())
	}
	if err == nil {
		setup.Head = result.Head
		setup.Rig, err = result.Rig(stand.Driver)
	}
	return setup, result, err
}

func expectTruth(t *testing.T, setup simrig.Setup, err error) {
	t.Helper()
	must.Do(t, err)
	m := rig.MisfitOf(setup)
	if m.Wiring || m.Scale > 0.03 || m.Gain > 0.03 || m.Speed > 0.2 || m.Latency > 15 || m.Backlash > 0.5 || m.Level > 1 || m.Clearance < 1.5 || m.Clearance > 5 ||
		math.Abs(setup.Rig.Roll-setup.Spec.Roll) > 0.3 {
		t.Errorf("%+v\nfrom %+v, %+v", m, setup.Head, setup.Rig)
	}
}

func TestItFindsTheTruthOfAnyMounting(t *testing.T) {
	// Between them these have each swap, sign, rotation and clock.
	for _, way := range []int{1, 10, 20, 31} {
		t.Run(fmt.Sprint(way), func(t *testing.T) {
			t.Parallel()
			spec := smallSpec(way)
			if way > 10 {
				spec.Mirror, spec.Roll, spec.Pan.Gain, spec.Tilt.Horn, spec.Backlash, spec.Latency, spec.Speed = way == 20, -3, 1.3, 6, 2, 160, 150
			}
			setup, result, err := run(t.Context(), t, simrig.Known(spec, room), nil)
			if expectTruth(t, setup, err); result.Turned || result.Ends[1] != [2]calibrate.Reason{calibrate.AtStop, calibrate.AtStop} || result.Took > time.Minute {
				t.Errorf("turned %v, ends %v, after %v", result.Turned, result.Ends, result.Took)
			}
		})
	}
}

func TestItStandsASidewaysCameraUpAndIgnoresAPasserBy(t *testing.T) {
	t.Parallel()
	setup := simrig.Known(smallSpec(8), room)
	setup.Orientation = camera.Upright
	setup, result, err := run(t.Context(), t, setup, func(stand *simrig.Stand, job *calibrate.Job) {
		job.MayTurn = true
		stand.Inject(sim.Fault{Trouble: sim.PasserBy, At: 5 * time.Second, For: 3 * time.Second}, sim.Fault{Trouble: sim.BrownOut, At: 10 * time.Second})
	})
	if expectTruth(t, setup, err); !result.Turned || result.Snapshot.Orientation != camera.Rotate90 {
		t.Errorf("turned %v, to %v", result.Turned, result.Snapshot.Orientation)
	}
}

func TestItRefusesWithTheReason(t *testing.T) {
	for reason, c := range map[string]struct {
		sim.Fault
		spoil func(*simrig.Setup)
	}{
		"blank wall":                 {spoil: func(s *simrig.Setup) { s.World = sim.Void() }},
		"--preset":                   {spoil: func(s *simrig.Setup) { s.Spec.Tilt.MaxStop = -6 }},
		"on its side":                {spoil: func(s *simrig.Setup) { s.Spec.Rotation = 270 }},
		"too dark":                   {Fault: sim.Fault{Trouble: sim.Dark}},
		"second motor does not move": {Fault: sim.Fault{Trouble: sim.TiltJam}},
		"stopped moving the picture": {Fault: sim.Fault{Trouble: sim.NoPower, At: 14 * time.Second}},
		"no frame":                   {Fault: sim.Fault{Trouble: sim.Stall, At: 4 * time.Second}},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			setup, fault := simrig.Known(smallSpec(0), room), c.Fault
			if fault.For = time.Hour; c.spoil != nil {
				c.spoil(&setup)
			}
			_, _, err := run(t.Context(), t, setup, func(stand *simrig.Stand, _ *calibrate.Job) { stand.Inject(fault) })
			if err == nil || !strings.Contains(err.Error(), reason) {
				t.Error(err)
			}
		})
	}
}

func TestAJobNeedsASourceAndADriver(t *testing.T) {
	if _, err := calibrate.Run(t.Context(), calibrate.Job{}); err == nil {
		t.Error("an empty job was run")
	}
}

func TestAnInterruptionReleasesTheMotors(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, _, err := run(ctx, t, simrig.Known(smallSpec(0), room), func(stand *simrig.Stand, _ *calibrate.Job) { stand.Clock.AfterFunc(2*time.Second, cancel) })
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// ptz takes setpoints as seldom as a VISCA camera does.
type ptz struct{ actuator.Driver }

func (p ptz) Traits() actuator.Traits {
	return actuator.Traits{Reach: p.Driver.Traits().Reach, Interval: 100 * time.Millisecond}
}

func TestItCalibratesASlowZoomedHeadBehindASlowStream(t *testing.T) {
	t.Parallel()
	spec := smallSpec(4)
	spec.FieldOfView, spec.Speed, spec.Latency, spec.Backlash, spec.FrameRate = 25, 50, 400, 0, 25
	spec.Pan.MinStop, spec.Pan.MaxStop = -25, 25
	setup, _, err := run(t.Context(), t, simrig.Known(spec, room), func(stand *simrig.Stand, job *calibrate.Job) { job.Driver = ptz{stand.Driver} })
	expectTruth(t, setup, err)
}

func limited(pan, tilt actuator.Range) *calibrate.Limits {
	return &calibrate.Limits{Pan: actuator.Axis{Range: pan, Gain: 1}, Tilt: actuator.Axis{Range: tilt, Gain: 1}, Upright: true, KeepAhead: true}
}

func between(low, high float64) actuator.Range {
	return actuator.Range{Min: actuator.Angle(low), Max: actuator.Angle(high)}
}

func TestItKeepsToTheOwnersLimitsHoweverTheRigIsWired(t *testing.T) {
	for way, limits := range map[int]*calibrate.Limits{
		0: limited(between(-30, 30), between(-360, 360)),
		3: limited(between(-12, 28), between(-25, 20)),
		5: limited(between(-9, 9), between(-20, 30)),
	} {
		t.Run(fmt.Sprint(way), func(t *testing.T) {
			t.Parallel()
			spec := smallSpec(way)
			spec.ClockError, spec.Pan.Gain = 0, 1.3
			setup := simrig.Known(spec, room)
			setup.Limits = limits
			setup, result, err := rig.Calibrated(t.Context(), setup, 1) // which checks every pulse
			must.Do(t, err)
			pan, misfit := result.Head.Pan, rig.MisfitOf(setup)
			short := max(actuator.InDegrees(pan.Min-limits.Pan.Min), actuator.InDegrees(limits.Pan.Max-pan.Max))
			if short < 0 || short > 4 || result.Ends[0] != [2]calibrate.Reason{calibrate.AtLimit, calibrate.AtLimit} || misfit.Wiring || misfit.Gain > 0.05 {
				t.Errorf("pan %+v ends at %v; %+v", pan, result.Ends[0], misfit)
			}
		})
	}
}

func TestItKeepsToThemWhileThePictureMayBeUpsideDown(t *testing.T) {
	t.Parallel()
	spec := smallSpec(16)
	spec.ClockError = 0
	setup := simrig.Known(spec, room)
	setup.Orientation, setup.Limits = camera.Upright, limited(between(-15, 35), between(-30, 15))
	setup.Limits.Upright = false
	if _, _, err := rig.Calibrated(t.Context(), setup, 1); err != nil {
		t.Error(err)
	}
}

func TestAKitStartsWhereItsMotorsAreFreeAndTheLimitsAllow(t *testing.T) {
	for limit, want := range map[float64]float64{360: -45, 60: -30, 30: -15} {
		if got := limited(between(-limit, limit), between(-360, 360)).StartWithin(-45, -80, -10); math.Abs(got-want) > 0.01 {
			t.Errorf("with pan within %g°, it starts at %g", limit, got)
		}
	}
}

func TestItMovesNothingWithinLimitsThatLeaveNoRoom(t *testing.T) {
	var stand *simrig.Stand
	_, _, err := run(t.Context(), t, simrig.Known(smallSpec(0), room), func(s *simrig.Stand, job *calibrate.Job) {
		stand, job.Limits = s, limited(between(-360, 360), between(-2, 40))
	})
	if err == nil || !strings.Contains(err.Error(), "too little room") || stand.Log().Pulses > 0 {
		t.Errorf("%v, after %d pulses", err, stand.Log().Pulses)
	}
}

// Each of these makes a step fail as an end of travel does.
func TestNoFaultIsSavedAsAnEndOfTravel(t *testing.T) {
	for fault, refusal := range map[sim.Fault]string{
		{Trouble: sim.Dark, For: time.Hour}:                 "too dark",
		{Trouble: sim.Frozen, For: 3 * time.Second}:         "stopped moving the picture",
		{Trouble: sim.NoPower, For: 700 * time.Millisecond}: "",
		{Trouble: sim.Overlay, For: time.Hour}:              "",
	} {
		t.Run(fmt.Sprint(fault.Trouble, " ", fault.For), func(t *testing.T) {
			t.Parallel()
			setup, _, err := run(t.Context(), t, simrig.Known(smallSpec(0), room), func(stand *simrig.Stand, job *calibrate.Job) {
				job.Say = func(stage string) {
					if fault.At = stand.Elapsed() + 300*time.Millisecond; strings.Contains(stage, "ends of travel") {
						stand.Inject(fault)
					}
				}
			})
			if refusal != "" {
				if err == nil || !strings.Contains(err.Error(), refusal) {
					t.Errorf("%v, want %q", err, refusal)
				}
				return
			}
			expectTruth(t, setup, err)
			if pan, tilt := setup.Head.Pan, setup.Head.Tilt; pan.Max-pan.Min < actuator.Angle(70) || tilt.Max-tilt.Min < actuator.Angle(58) {
				t.Errorf("pan %v, tilt %v", pan.Range, tilt.Range)
			}
		})
	}
}
