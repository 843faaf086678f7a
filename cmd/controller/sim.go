package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/sim/simrig"
)

// simulate runs the live loop on a simulated rig, and scores each trial's first answer.
func (c *runCommand) simulate(ctx context.Context, s *session) error {
	setup, exhibits, err := c.stage(s.eye.Manifest())
	if err != nil {
		return err
	}
	c.RealTime = c.RealTime || c.linked()
	stand, err := c.build(setup, c.Seed)
	if err != nil {
		return err
	}
	if stand.CountFixations(); c.RealTime {
		stand.Loop.Pace = controller.Deadline(time.Now, controller.FrameBudget)
	}
	s.source = events.Source{Name: "sim"}
	stand.Loop.Seeker, stand.Loop.Fault = s.seeker, s.fault
	tally := score.Tally{All: c.All}
	series := simrig.Series{Stand: stand, Exhibit: exhibits, Trials: c.trials(), Find: c.Find, Attend: s.attend}
	series.First = func(r controller.Result, truth []score.Target, known bool) error {
		if known {
			return s.reportTrial(&tally, r, truth)
		}
		tally.AddUnscored(r)
		return s.write(r)
	}
	if series.Follow = cmp.Or(c.Follow, map[bool]time.Duration{true: 5 * time.Second}[c.Motion != "still" || c.linked()]); series.Follow > 0 {
		series.Later, stand.Loop.Track, stand.Loop.Lost = s.write, s.sighting(events.Track), s.sighting(events.Lost)
	}
	stand.Loop.Observers = append(stand.Loop.Observers, controller.Observer{Step: func(controller.Step) { series.Find = s.seeker.Opts().Find }})
	misses, err := series.Run(ctx)
	if err != nil && !ended(ctx, err) {
		return err
	}
	summary := s.summary(&tally)
	if len(misses) > 0 {
		summary.AimError = new(events.Round(stat.Mean(misses, nil), 2))
	}
	return errors.Join(s.out.Write(summary), c.cutShort(ctx))
}

// simulated returns the rig of the settings' file. Without one it is the default
// rig, with the settings that a faultless calibration would give it.
func (c *runCommand) simulated(world *sim.Panorama) (setup simrig.Setup, err error) {
	if c.Config == "" {
		setup = simrig.Known(sim.DefaultSpec, world)
		setup.Rig.Explorer = controller.NewExplorer(setup.Head)
		return setup, nil
	}
	settings, err := config.Load(c.Config)
	if err != nil {
		return setup, err
	}
	setup = simSetup(settings, world)
	setup.Rig, err = settings.Rig(config.Simulated)
	return setup, err
}
