package rig

import (
	"context"
	"errors"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// aimTrial is a card that appears 10 to 25 degrees from home, in view, once the head is at rest.
type aimTrial struct {
	card  simrig.Exhibit
	place sim.Direction
	frame uint64 // the first that shows it
	seed  uint64
}

func (j *Job) aimTrial(index int) aimTrial {
	rng := j.rng("aim", index)
	t := aimTrial{card: simrig.NewCard(rng, j.Digits), frame: uint64(1.2*j.Spec.FrameRate) + uint64(rng.IntN(9)), seed: rng.Uint64()}
	halfWidth := j.Spec.FieldOfView / 2
	halfHeight := math.Atan(math.Tan(halfWidth*math.Pi/180)*float64(j.Spec.Height)/float64(j.Spec.Width)) * 180 / math.Pi
	for off, tries := 10+15*rng.Float64(), 0; tries < 100; tries++ {
		up, right := math.Sincos(2 * math.Pi * rng.Float64())
		t.place = sim.Direction{Pan: off * right, Tilt: off * up}
		if room := t.card.Height/2 + j.Spec.Sag; math.Abs(t.place.Pan) < halfWidth-t.card.Height/2 && math.Abs(t.place.Tilt) < halfHeight-room {
			break
		}
	}
	t.card.Path = sim.Still(t.place).Between(time.Duration((float64(t.frame)-0.5)/j.Spec.FrameRate*float64(time.Second)), math.MaxInt64)
	return t
}

// time returns the milliseconds from a trial's first exposure until a controller has the head centred.
func (t aimTrial) time(setup simrig.Setup, allow time.Duration, control func(*run) error) (float64, error) {
	r, err := newRun(setup, t.seed, t.card, 0)
	if err != nil {
		return 0, err
	}
	r.until = r.Exposed(t.frame) + allow
	err = control(r)
	return 1000 * (r.settled() - r.Exposed(t.frame).Seconds()), err
}

// ideal is told the position as the frame arrives, knows the rig's truth, and sends one unlimited step.
func (j *Job) ideal(r *run, t aimTrial) error {
	truth := simrig.Known(j.Spec, j.World).Head
	err := r.Driver.Set(truth.Angles(actuator.Pose{}))
	if r.Clock.Sleep(time.Second / 2); err == nil {
		err = r.Driver.Release()
	}
	r.Clock.Sleep(r.Exposed(t.frame) + j.latency() - r.Elapsed())
	now, to := r.Pose(r.Elapsed()), t.place
	to.Pan, to.Tilt = to.Pan+math.Copysign(j.Spec.Backlash/2, to.Pan-now.Pan), to.Tilt+math.Copysign(j.Spec.Backlash/2, to.Tilt-now.Tilt)
	if err == nil {
		err = r.Driver.Set(truth.Angles(simrig.PoseOf(to)))
	}
	r.Clock.Sleep(r.until - r.Elapsed())
	r.record()
	return err
}

func (j *Job) aim(ctx context.Context) error {
	const allow, tuning = 1300 * time.Millisecond, 7
	trials := make([]aimTrial, max(j.Trials/3, 1))
	for i := range trials {
		trials[i] = j.aimTrial(i)
	}
	measure := func(name string, trials []aimTrial, allow time.Duration, control func(*run, *controller.Seeker, aimTrial) error) error {
		times, err := each(ctx, j, "aim: "+name, len(trials), func(seeker *controller.Seeker, i int) (float64, error) {
			return trials[i].time(j.setup, allow, func(r *run) error { return control(r, seeker, trials[i]) })
		})
		arrived := 0
		for i, t := range times {
			if times[i] = min(t, float64(allow.Milliseconds())); !math.IsInf(t, 1) {
				arrived++
			}
		}
		j.note("aim, median: "+name, math.Round(numeric.Median(times)), "ms")
		j.count("  centred within "+allow.String(), arrived, len(times))
		return err
	}
	pids, err := j.pids(ctx, func(control func(*run) error) (_ float64, err error) {
		times := make([]float64, min(tuning, len(trials)))
		for i := 0; i < len(times) && err == nil; i++ {
			times[i], err = trials[i].time(j.setup, allow, control)
		}
		return numeric.Median(times), err
	})
	if err == nil {
		err = measure("ideal", trials, allow, func(r *run, _ *controller.Seeker, t aimTrial) error { return j.ideal(r, t) })
	}
	for _, c := range append(saccade(ctx), pids...) {
		if err == nil {
			err = measure(c.name, trials, allow, func(r *run, s *controller.Seeker, _ aimTrial) error { return c.control(r, s) })
		}
	}
	if err != nil {
		return err
	}
	// Its search of the empty view would take half a minute, so it starts as the card appears.
	return measure("Saccade, --eye=false", trials[:(len(trials)+4)/5], 15*time.Second, func(r *run, s *controller.Seeker, t aimTrial) error {
		r.Loop.Rig.FixedEye = true
		err := r.Head.Aim(actuator.Pose{})
		r.Clock.Sleep(r.Exposed(t.frame-1) + j.latency() - r.Elapsed())
		r.observe(func(result *controller.Result) {
			if result.Answers[0].Found {
				r.until = min(r.until, r.Elapsed()+time.Second)
			}
		})
		return errors.Join(err, r.loop(ctx, s))
	})
}
