package drill

import (
	"context"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim"
)

// aimTrial is a card that appears 10 to 25 degrees from home, in view, once the head is at rest.
type aimTrial struct {
	card  Exhibit
	place sim.Direction
	frame uint64 // the first that shows it
	seed  uint64
}

func (j *Job) aimTrial(index int) aimTrial {
	rng := j.rng("aim", index)
	t := aimTrial{card: NewCard(rng, j.Digits), frame: uint64(1.2*j.Spec.FrameRate) + uint64(rng.IntN(9)), seed: rng.Uint64()}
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
func (t aimTrial) time(setup Setup, allow time.Duration, control func(*run) error) (float64, error) {
	r, err := setup.newRun(t.seed, t.card, 0)
	if err != nil {
		return 0, err
	}
	r.until = r.Exposed(t.frame) + allow
	err = control(r)
	return 1000 * (r.settled() - r.Exposed(t.frame).Seconds()), err
}

// ideal is told the position as the frame arrives, knows the rig's truth, and sends one unlimited step.
func (j *Job) ideal(r *run, t aimTrial) error {
	truth := Known(j.Spec, j.World).Head
	err := r.Driver.Set(truth.Angles(actuator.Pose{}))
	if r.Clock.Sleep(time.Second / 2); err == nil {
		err = r.Driver.Release()
	}
	r.Clock.Sleep(r.Exposed(t.frame) + j.latency() - r.Elapsed())
	now, to := r.Pose(r.Elapsed()), t.place
	to.Pan, to.Tilt = to.Pan+math.Copysign(j.Spec.Backlash/2, to.Pan-now.Pan), to.Tilt+math.Copysign(j.Spec.Backlash/2, to.Tilt-now.Tilt)
	if err == nil {
		err = r.Driver.Set(truth.Angles(poseOf(to)))
	}
	r.Clock.Sleep(r.until - r.Elapsed())
	r.record()
	return err
}

func (j *Job) aim(ctx context.Context) error {
	const allow, tuning = 1300 * time.Millisecond, 9
	trials := make([]aimTrial, max(j.Trials/3, 1))
	for i := range trials {
		trials[i] = j.aimTrial(i)
	}
	best, err := bestGains(ctx, func(g gains) (_ float64, err error) {
		times := make([]float64, min(tuning, len(trials)))
		for i := 0; i < len(times) && err == nil; i++ {
			times[i], err = trials[i].time(j.setup, allow, func(r *run) error { return r.trackTold(g, j.latency()) })
		}
		return median(times), err
	})
	type control func(*run, *controller.Seeker, aimTrial) error
	saccade := func(slowdown float64, fixedEye bool) control {
		return func(r *run, seeker *controller.Seeker, _ aimTrial) error {
			r.slowdown, r.Loop.Rig.FixedEye = slowdown, fixedEye
			return r.loop(ctx, seeker)
		}
	}
	for _, c := range []struct {
		name  string
		allow time.Duration
		share int // of the trials
		control
	}{
		{"ideal", allow, 1, func(r *run, _ *controller.Seeker, t aimTrial) error { return j.ideal(r, t) }},
		{"Saccade", allow, 1, saccade(1, false)},
		{"Saccade, computing ten times slower", allow, 1, saccade(10, false)},
		{"Saccade, --eye=false", 30 * time.Second, 10, saccade(1, true)},
		{"PID (" + best.String() + ")", allow, 1, func(r *run, s *controller.Seeker, _ aimTrial) error { return r.track(ctx, s, best, j.Spec.FieldOfView) }},
		{"PID, told the place in every frame", allow, 1, func(r *run, _ *controller.Seeker, _ aimTrial) error { return r.trackTold(best, j.latency()) }},
	} {
		if err != nil {
			break
		}
		var times []float64
		times, err = each(ctx, j, "aim: "+c.name, (len(trials)+c.share-1)/c.share, func(seeker *controller.Seeker, i int) (float64, error) {
			return trials[i].time(j.setup, c.allow, func(r *run) error { return c.control(r, seeker, trials[i]) })
		})
		arrived := 0
		for i, t := range times {
			if times[i] = min(t, float64(c.allow.Milliseconds())); !math.IsInf(t, 1) {
				arrived++
			}
		}
		j.note("aim, median: "+c.name, math.Round(median(times)), "ms")
		j.count("  centred within "+c.allow.String(), arrived, len(times))
	}
	return err
}
