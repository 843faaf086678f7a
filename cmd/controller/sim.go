package main

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.org/saccade/controller"
	"example.org/saccade/internal/config"
	"example.org/saccade/internal/drill"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/internal/score"
	"example.org/saccade/internal/sim"
	"example.org/saccade/models"
)

// simulate runs the live loop on a simulated rig, and scores each trial's first answer.
func (c *runCommand) simulate(ctx context.Context, s *session) error {
	setup, exhibits, err := c.stage(s.eye.Manifest())
	if err != nil {
		return err
	}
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
	series := drill.Series{Stand: stand, Exhibit: exhibits, Trials: c.Trials, Find: c.Find}
	series.First = func(r controller.Result, truth []score.Target, known bool) error {
		if known {
			return s.reportTrial(&tally, r, truth)
		}
		tally.AddUnscored(r)
		return s.write(r)
	}
	if series.Follow = cmp.Or(c.Follow, map[bool]time.Duration{true: 5 * time.Second}[c.Motion != "still"]); series.Follow > 0 {
		series.Later, stand.Loop.Track, stand.Loop.Lost = s.write, s.sighting(events.Track), s.sighting(events.Lost)
	}
	misses, err := series.Run(ctx)
	if err != nil && !ended(ctx, err) {
		return err
	}
	summary := s.summary(&tally)
	if len(misses) > 0 {
		summary.AimError = new(events.Round(stat.Mean(misses, nil), 2))
	}
	return errors.Join(s.out.Write(summary), interrupted(ctx))
}

// stage returns the rig, and what it is shown in each trial: a card anywhere within
// reach or, straight ahead, the paper's display or the user's picture.
func (c *runCommand) stage(m *models.Manifest) (setup drill.Setup, exhibits func(int, time.Duration) drill.Exhibit, err error) {
	display := c.displayFlagGiven || m.Decision.Rule != models.Scan
	world, picture, err := c.world(map[bool]func() *sim.Panorama{false: sim.Room, true: sim.Void}[display])
	if err != nil {
		return setup, nil, err
	}
	if picture != nil && (c.displayFlagGiven || c.Absent > 0) {
		return setup, nil, wrongCall{errors.New("a --scene that is no panorama takes the target's place, so the flags of a display do not apply")}
	}
	if setup, err = c.simulated(world); err != nil {
		return setup, nil, err
	}
	if setup.Rig.FixedEye = !c.Eye; display || picture != nil || !c.Eye {
		setup.Rig.Explorer = nil
	}
	digits, err := mnist.Test()
	if err != nil {
		return setup, nil, err
	}
	displays, err := c.series()
	return setup, func(trial int, now time.Duration) (e drill.Exhibit) {
		rng, place := rand.New(rand.NewPCG(c.Seed, uint64(trial))), setup.Home()
		switch {
		case picture != nil:
			e = setup.Hang(picture, nil)
			e.Unknown = true
		case display:
			shown := displays(trial)
			e = setup.Hang(shown.Picture, score.Truth(shown.Targets, ""))
		case rng.Float64() < c.Absent:
			return e
		case setup.Rig.Explorer == nil || c.Motion != "still":
			e, place = drill.NewCard(rng, digits), setup.InView(rng)
		default:
			e, place = drill.NewCard(rng, digits), setup.Within(rng)
		}
		e.Path = drill.Moving(c.Motion, place, now+time.Second, rng.Uint64())
		return e
	}, err
}

// simulated returns the rig of the settings' file. Without one it is the default
// rig, with the settings that a faultless calibration would give it.
func (c *runCommand) simulated(world *sim.Panorama) (setup drill.Setup, err error) {
	if c.Config == "" {
		setup = drill.Known(sim.DefaultSpec, world)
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
