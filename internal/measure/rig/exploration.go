package rig

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// raster is the usual Explorer: the fewest rows and columns of views that cover the
// travel, swept to and fro. It passes over one that it began in.
type raster struct {
	head  actuator.Opts
	poses []actuator.Pose
}

func (r *raster) Restart(*actuator.Course) { r.poses = nil }

func (r *raster) Next(searched controller.View) (actuator.Pose, bool) {
	const near = 6
	if r.poses == nil {
		r.poses = slices.DeleteFunc(r.cover(searched), func(p actuator.Pose) bool { return p.Distance(searched.Pose) < near })
	}
	if len(r.poses) == 0 {
		return actuator.Pose{}, false
	}
	next := r.poses[0]
	r.poses = r.poses[1:]
	return next, true
}

func (r *raster) cover(v controller.View) []actuator.Pose {
	const probes = 30
	for count := 1; ; count++ {
		for rows := 1; rows <= count; rows++ {
			poses := r.sweep(count/rows, rows)
			unseen := func(place actuator.Pose) bool {
				return !slices.ContainsFunc(poses, func(p actuator.Pose) bool { v.Pose = p; return v.Shows(place) })
			}
			if count%rows == 0 && !slices.ContainsFunc(r.sweep(probes, probes), unseen) {
				return poses
			}
		}
	}
}

func (r *raster) sweep(columns, rows int) (poses []actuator.Pose) {
	along := func(r actuator.Range, i, count int) float64 {
		return actuator.InDegrees(r.Min) + actuator.InDegrees(r.Max-r.Min)*(float64(i)+0.5)/float64(count)
	}
	for i := range columns * rows {
		column, row := i%columns, i/columns
		if row%2 == 1 {
			column = columns - 1 - column
		}
		poses = append(poses, simrig.PoseOf(sim.Direction{Pan: along(r.head.Pan.Range, column, columns), Tilt: along(r.head.Tilt.Range, row, rows)}))
	}
	return poses
}

// explore returns the seconds until a card anywhere within reach is centred and has
// been read rightly, or infinity if the first answer is another.
func (j *Job) explore(ctx context.Context, seeker *controller.Seeker, index int, explorer controller.Explorer) (float64, error) {
	const allow, centres = 20 * time.Second, 900 * time.Millisecond
	rng := j.rng("exploration", index)
	card := simrig.NewCard(rng, j.Digits)
	card.Path = sim.Still(j.setup.Within(rng))
	r, err := newRun(j.setup, rng.Uint64(), card, allow)
	if err != nil {
		return 0, err
	}
	answered, read := time.Duration(0), false
	r.Loop.Rig.Explorer = explorer
	r.observe(func(result *controller.Result) {
		a := result.Answers[0]
		if read = a.Found && a.Guess == card.Marks[0].Label && (read || answered == 0); answered == 0 {
			answered = r.Elapsed()
			r.until = answered + centres
		}
	})
	if err := r.loop(ctx, seeker); err != nil || !read {
		return math.Inf(1), err
	}
	return max(r.settled(), answered.Seconds()), nil
}

func (j *Job) exploration(ctx context.Context) error {
	outcomes, err := each(ctx, j, "exploration", j.Trials, func(seeker *controller.Seeker, i int) (seconds [2]float64, err error) {
		if seconds[0], err = j.explore(ctx, seeker, i, controller.NewExplorer(j.setup.Head)); err == nil {
			seconds[1], err = j.explore(ctx, seeker, i, &raster{head: j.setup.Head})
		}
		return seconds, err
	})
	var found [2]int
	var both [2][]float64
	for _, seconds := range outcomes {
		for i, s := range seconds {
			if !math.IsInf(s, 1) {
				found[i]++
			}
			if !math.IsInf(seconds[0]+seconds[1], 1) {
				both[i] = append(both[i], s)
			}
		}
	}
	for i, name := range []string{"Saccade", "a raster sweep"} {
		if j.count("found, centred and read anywhere within reach: "+name, found[i], j.Trials); len(both[i]) > 0 {
			j.note("  mean time from switching on, where both succeed", stat.Mean(both[i], nil), "s")
		}
	}
	return err
}
