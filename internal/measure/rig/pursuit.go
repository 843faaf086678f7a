package rig

import (
	"context"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/controller"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/sim/simrig"
)

// A pursuit's error counts from two seconds after its target has set off.
const setsOff, countsFrom, pursuitEnds = time.Second, 3 * time.Second, 13 * time.Second

func (j *Job) pursuitRun(index int, motion string) (*run, error) {
	rng := j.rng("pursuit", index)
	card, first := simrig.NewCard(rng, j.Digits), j.setup.InView(rng)
	card.Path = simrig.Moving(motion, first, setsOff, rng.Uint64())
	return newRun(j.setup, rng.Uint64(), card, pursuitEnds)
}

func (j *Job) pursuit(ctx context.Context) error {
	trials := max(j.Trials/30, 1)
	for _, motion := range []string{"swing", "wander"} {
		measure := func(index int, control func(*run) error) (float64, error) {
			r, err := j.pursuitRun(index, motion)
			if err != nil {
				return 0, err
			}
			if err := control(r); err != nil {
				return 0, err
			}
			return rms(r.errors[countsFrom.Milliseconds():]), nil
		}
		pids, err := j.pids(ctx, func(control func(*run) error) (float64, error) { return measure(0, control) })
		if err != nil {
			return err
		}
		for _, c := range append(saccade(ctx), pids...) {
			errors, err := each(ctx, j, motion+": "+c.name, trials, func(seeker *controller.Seeker, i int) (float64, error) {
				return measure(i, func(r *run) error { return c.control(r, seeker) })
			})
			if err != nil {
				return err
			}
			j.note(motion+", RMS error: "+c.name, rms(errors), "degrees")
			j.note("  in the median run", numeric.Median(errors), "degrees")
			j.count("  runs under 5 degrees", floats.Count(func(e float64) bool { return e < 5 }, errors), trials)
		}
	}
	return j.stillness(ctx, trials)
}

// stillness counts the writes to the servo board while a still target is held.
func (j *Job) stillness(ctx context.Context, trials int) error {
	type outcome struct{ frames, writes int }
	outcomes, err := each(ctx, j, "still", trials, func(seeker *controller.Seeker, i int) (o outcome, _ error) {
		r, err := j.pursuitRun(i, "still")
		if err != nil {
			return o, err
		}
		before := 0
		r.Clock.AfterFunc(countsFrom, func() { before = r.Log().Writes })
		r.Clock.AfterFunc(pursuitEnds-time.Second/10, func() { o.writes = r.Log().Writes - before })
		r.observe(func(s *controller.Sighting) {
			if !s.Lost && r.Elapsed() > countsFrom {
				o.frames++
			}
		})
		err = r.loop(ctx, seeker)
		return o, err
	})
	var total outcome
	for _, o := range outcomes {
		total = outcome{total.frames + o.frames, total.writes + o.writes}
	}
	j.count("writes, in the frames that held a still target", total.writes, total.frames)
	return err
}
