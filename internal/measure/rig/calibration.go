package rig

import (
	"context"
	"errors"
	"fmt"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// Calibrated returns the setup with the settings that calibration finds. It is told
// only the camera's orientation and the owner's limits.
func Calibrated(ctx context.Context, s simrig.Setup, seed uint64) (simrig.Setup, calibrate.Result, error) {
	s.Head = actuator.DefaultOpts
	stand, err := s.Build(new(sim.VirtualTime), seed)
	if err != nil {
		return s, calibrate.Result{}, err
	}
	result, err := calibrate.Run(ctx, stand.Calibration())
	if err == nil && !keptToLimits(s, stand.Log()) {
		err = errors.New("calibration has gone beyond the owner's limits")
	}
	if err == nil {
		s.Head = result.Head
		s.Rig, err = result.Rig(stand.Driver)
	}
	return s, result, err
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

// MisfitOf compares a setup's settings with its rig.
func MisfitOf(s simrig.Setup) Misfit {
	truth := simrig.Known(s.Spec, s.World).Head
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
		setup, result, err := Calibrated(ctx, simrig.Known(simrig.Wired(j.Spec, i), j.World), j.Seed+uint64(i))
		if err != nil {
			return outcome{}, fmt.Errorf("wiring %d: %w", i, err)
		}
		return outcome{MisfitOf(setup), result.Took.Seconds()}, nil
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
