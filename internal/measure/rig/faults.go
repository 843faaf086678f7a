package rig

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/controller"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

func (j *Job) faults(ctx context.Context) error {
	const longest = 4 * time.Second
	trials := max(10*j.Trials/3, 1)
	// Each rig has flaws of its own, and a small picture, which is quicker to paint.
	setups, err := each(ctx, j, "calibration", min(8, trials), func(_ *controller.Seeker, i int) (simrig.Setup, error) {
		rng, spec := j.rng("faults", trials+i), simrig.Wired(j.Spec, 9*i%32)
		spec.Width, spec.Height, spec.Roll = spec.Width/2, spec.Height/2, 2*rng.NormFloat64()
		for _, axis := range []*sim.Axis{&spec.Pan, &spec.Tilt} {
			axis.Gain, axis.Horn = 0.8+0.4*rng.Float64(), 16*rng.Float64()-8
		}
		setup := simrig.Known(spec, j.World)
		if i%2 == 1 {
			// Until it has found the level, calibration takes tilt from the motor's middle, which is up to 20° off here.
			within := func(least, most float64) actuator.Axis {
				side := func() physic.Angle { return actuator.Angle(least + (most-least)*rng.Float64()) }
				return actuator.Axis{Min: -side(), Max: side(), Gain: 1}
			}
			setup.Limits = &calibrate.Limits{Pan: within(15, 60), Tilt: within(33, 40), Upright: true, KeepAhead: true}
		}
		setup, _, err := Calibrated(ctx, setup, rng.Uint64())
		return setup, err
	})
	if err != nil {
		return err
	}
	var gaveUp atomic.Int64
	outcomes, err := each(ctx, j, "faults", trials, func(seeker *controller.Seeker, i int) (Outcome, error) {
		rng := j.rng("faults", i)
		outcome, err := RunWithFaults(ctx, setups[i%len(setups)], seeker, rng, simrig.NewCard(rng, j.Digits), longest)
		if errors.Is(err, pca9685test.ErrBus) || errors.Is(err, controller.ErrWrongWay) {
			gaveUp.Add(1)
			err = nil
		} else if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("run %d with faults: %w", i, err)
		}
		return outcome, err
	})
	count := func(name string, holds func(Outcome) bool) {
		j.count(name, len(slices.DeleteFunc(slices.Clone(outcomes), func(o Outcome) bool { return !holds(o) })), trials)
	}
	count("runs with random faults and a pulse outside the limits", func(o Outcome) bool { return o.Pulse })
	count("runs with random faults and an end stop touched", func(o Outcome) bool { return o.Stop })
	count("runs with random faults and a hang", func(o Outcome) bool { return o.Hang })
	count("runs with random faults and a servo driven at the end", func(o Outcome) bool { return o.Driven })
	count("runs with random faults and a pulse while stopped or suspended", func(o Outcome) bool { return o.Disobeyed })
	count("runs that were stopped", func(o Outcome) bool { return o.Stops > 0 })
	count("runs that were started again while stopped", func(o Outcome) bool { return o.StoppedStarts > 0 })
	count("runs that were suspended", func(o Outcome) bool { return o.Suspensions > 0 })
	j.count("runs that gave up, for the bus or for moves the wrong way", int(gaveUp.Load()), trials)
	return err
}

// keptToTravel reports whether all pulses were for angles within the head's settings.
func keptToTravel(s simrig.Setup, log sim.Log) bool {
	const centre, perDegree = 1500, 2000.0 / 180 // microseconds
	const halfTick = 0.23                        // the rounding of a pulse, in a motor's own degrees
	low := s.Head.Angles(actuator.Pose{Pan: s.Head.Pan.Min, Tilt: s.Head.Tilt.Min})
	high := s.Head.Angles(actuator.Pose{Pan: s.Head.Pan.Max, Tilt: s.Head.Tilt.Max})
	for channel := range 2 {
		middle, half := actuator.InDegrees(low[channel]+high[channel])/2, math.Abs(actuator.InDegrees(high[channel]-low[channel]))/2
		for _, pulse := range [2]time.Duration{log.Shortest[channel], log.Longest[channel]} { // 0 if there has been none
			own := (pulse.Seconds()*1e6*(1+s.Spec.ClockError) - centre) / perDegree
			if pulse != 0 && math.Abs(own-middle) > half+halfTick {
				return false
			}
		}
	}
	return true
}

// keptToLimits reports whether they were within the owner's limits too, by the rig's
// truth and whatever calibration has made of it.
func keptToLimits(s simrig.Setup, log sim.Log) bool {
	if s.Limits == nil {
		return true
	}
	s.Head = simrig.Known(s.Spec, s.World).Head
	s.Head.Pan.Range, s.Head.Pan.Centre, s.Head.Tilt.Range = s.Limits.Pan.Range, s.Limits.Pan.Centre, s.Limits.Tilt.Range
	return keptToTravel(s, log)
}
