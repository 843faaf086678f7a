package drill

import (
	"context"
	"errors"
	"fmt"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/internal/calibrate"
	"example.org/saccade/internal/sim"
)

// Calibrated returns the setup with the settings that calibration finds. It is told
// only the camera's orientation and the owner's limits.
func (s Setup) Calibrated(ctx context.Context, seed uint64) (Setup, calibrate.Result, error) {
	s.Head = actuator.DefaultOpts
	stand, err := s.Build(new(sim.VirtualTime), seed)
	if err != nil {
		return s, calibrate.Result{}, err
	}
	result, err := calibrate.Run(ctx, stand.Calibration())
	if err == nil && !s.keptToLimits(stand.Log()) {
		err = errors.New("calibration has gone beyond the owner's limits")
	}
	s.Head, s.Rig = result.Head, controller.Rig{FieldOfView: result.FieldOfView, Roll: result.Roll, Calibrated: true}
	return s, result, err
}

// Calibration returns the job of calibrating the stand, in silence.
func (s *Stand) Calibration() calibrate.Job {
	limits := s.Head.Opts()
	return calibrate.Job{
		Source: s.Loop.Source, Driver: s.Driver, Clock: s.Clock, Limits: s.setup.Limits,
		MaxSpeed: limits.MaxSpeed, MaxAcceleration: limits.MaxAcceleration, Say: func(string) {},
	}
}

// Wired returns a rig in one of the 32 ways of plugging its servos in and turning
// its camera, with a servo board whose clock is 8% fast or slow.
func Wired(spec sim.Spec, way int) sim.Spec {
	spec.Swapped, spec.Pan.Reversed, spec.Tilt.Reversed, spec.Rotation = way&1 != 0, way&2 != 0, way&4 != 0, way/8%4*90
	spec.ClockError = map[bool]float64{false: 0.08, true: -0.08}[(way+way/2+way/4+way/8)%2 == 1]
	return spec
}

// Misfit is how far a calibration is from the truth, on its worse axis.
type Misfit struct {
	Wiring bool // a swap or a sign is wrong
	// As shares: of the degrees in a pixel, the head's degrees in one of a motor's, and its speed.
	Scale, Gain, Speed float64
	Latency            float64 // in milliseconds
	Backlash, Level    float64 // in degrees
	// Clearance is the least by which a limit keeps a motor from its stop, in degrees.
	Clearance float64
}

// Misfit compares a setup's settings with its rig.
func (s Setup) Misfit() Misfit {
	truth := Known(s.Spec, s.World).Head
	m := Misfit{
		Wiring: s.Head.Swapped != truth.Swapped, Clearance: math.Inf(1),
		Scale:   math.Abs(controller.Focal(1, s.Spec.FieldOfView)/controller.Focal(1, s.Rig.FieldOfView) - 1),
		Latency: 1000 * (s.Head.Latency - truth.Latency).Abs().Seconds(),
		Level:   math.Abs(actuator.InDegrees(s.Head.Tilt.Centre - truth.Tilt.Centre)),
	}
	for i, got := range [2]actuator.Axis{s.Head.Pan, s.Head.Tilt} {
		want := [2]actuator.Axis{truth.Pan, truth.Tilt}[i]
		m.Wiring = m.Wiring || got.Reversed != want.Reversed
		m.Gain, m.Speed = max(m.Gain, math.Abs(got.Gain/want.Gain-1)), max(m.Speed, math.Abs(float64(got.Speed/want.Speed)-1))
		m.Backlash = max(m.Backlash, math.Abs(actuator.InDegrees(got.Backlash-want.Backlash)))
	}
	for _, corner := range [2]actuator.Pose{{Pan: s.Head.Pan.Min, Tilt: s.Head.Tilt.Min}, {Pan: s.Head.Pan.Max, Tilt: s.Head.Tilt.Max}} {
		at, pan, tilt := s.Truly(corner), s.Spec.Pan, s.Spec.Tilt
		m.Clearance = min(m.Clearance, at.Pan-pan.MinStop, pan.MaxStop-at.Pan, at.Tilt-tilt.MinStop, tilt.MaxStop-at.Tilt)
	}
	return m
}

func (j *Job) calibration(ctx context.Context) error {
	type outcome struct {
		Misfit
		seconds float64
	}
	outcomes, err := each(ctx, j, "calibration", min(32, j.Trials), func(_ *controller.Seeker, i int) (outcome, error) {
		setup, result, err := Known(Wired(j.Spec, i), j.World).Calibrated(ctx, j.Seed+uint64(i))
		if err != nil {
			return outcome{}, fmt.Errorf("wiring %d: %w", i, err)
		}
		return outcome{setup.Misfit(), result.Took.Seconds()}, nil
	})
	worst := func(of func(outcome) float64) float64 {
		most := math.Inf(-1)
		for _, o := range outcomes {
			most = max(most, of(o))
		}
		return most
	}
	right := 0
	for _, o := range outcomes {
		if !o.Wiring {
			right++
		}
	}
	j.count("calibrations with the right swap and signs", right, len(outcomes))
	j.note("  worst error of degrees per pixel", 100*worst(func(o outcome) float64 { return o.Scale }), "%")
	j.note("  of a servo's gain", 100*worst(func(o outcome) float64 { return o.Gain }), "%")
	j.note("  of latency", worst(func(o outcome) float64 { return o.Latency }), "ms")
	j.note("  of speed", 100*worst(func(o outcome) float64 { return o.Speed }), "%")
	j.note("  of backlash", worst(func(o outcome) float64 { return o.Backlash }), "degrees")
	j.note("  of level", worst(func(o outcome) float64 { return o.Level }), "degrees")
	j.note("  least room between a limit and its end stop", -worst(func(o outcome) float64 { return -o.Clearance }), "degrees")
	j.note("  longest calibration", worst(func(o outcome) float64 { return o.seconds }), "s")
	return err
}
