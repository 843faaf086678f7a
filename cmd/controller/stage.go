package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/models"
)

// stage returns the rig, and what it is shown in each trial: a card or a taught target
// anywhere within reach or, straight ahead, the paper's display or the user's picture.
func (c *runCommand) stage(m *models.Manifest) (setup simrig.Setup, exhibits func(int, time.Duration) simrig.Exhibit, err error) {
	display := c.displayFlagGiven || m.Decision.Rule != models.Scan
	world, picture, err := c.scenery(map[bool]func() *sim.Panorama{false: sim.Room, true: sim.Void}[display])
	if err != nil {
		return setup, nil, err
	}
	if err := c.checkStage(m, picture != nil); err != nil {
		return setup, nil, wrongCall{err}
	}
	if m.SeesColour() {
		world = world.InColour()
	}
	if setup, err = c.simulated(world); err != nil {
		return setup, nil, err
	}
	if setup.Rig.FixedEye = !c.Eye; display || picture != nil || !c.Eye {
		setup.Rig.Explorer = nil
	}
	targets, err := c.targets(m)
	if err != nil {
		return setup, nil, err
	}
	displays, err := c.series()
	return setup, func(trial int, now time.Duration) (e simrig.Exhibit) {
		rng, place := rand.New(rand.NewPCG(c.Seed, uint64(trial))), setup.Home()
		switch {
		case picture != nil:
			e = setup.Hang(*picture, nil)
			e.Unknown = true
		case display:
			shown := displays(trial)
			e = setup.Hang(sim.Target{Picture: shown.Picture}, score.Truth(shown.Targets, ""))
		case rng.Float64() < c.Absent:
			return e
		case setup.Rig.Explorer == nil || c.Motion != "still":
			e, place = targets(rng, trial), setup.InView(rng)
		default:
			e, place = targets(rng, trial), setup.Within(rng)
		}
		e.Path = simrig.Moving(c.Motion, place, now+time.Second, rng.Uint64())
		return e
	}, err
}

func (c *runCommand) checkStage(m *models.Manifest, hung bool) error {
	switch {
	case hung && (c.displayFlagGiven || c.Absent > 0 || c.Target != ""):
		return errors.New("a --scene that is no panorama takes the target's place, so --target and the flags of a display do not apply")
	case c.Target != "" && c.displayFlagGiven:
		return errors.New("give either --target or the flags of a display")
	case c.Target != "" && m.Decision.Rule != models.Scan:
		return fmt.Errorf("--target needs a pack for targets of any size; %s reads one size", m.Name)
	case c.Target == "" && !hung:
		return readsDigits(m, "name a picture of its target, or its teaching folder, with --target")
	}
	return nil
}

// targets returns what makes each trial's card, or takes the next of --target's
// pictures, which are shuffled.
func (c *runCommand) targets(m *models.Manifest) (func(rng *rand.Rand, trial int) simrig.Exhibit, error) {
	if c.Target == "" {
		digits, err := mnist.Test()
		return func(rng *rand.Rand, _ int) simrig.Exhibit { return simrig.NewCard(rng, digits) }, err
	}
	files, err := labelled.List(c.Target, m.Labels)
	if err != nil {
		return nil, err
	}
	const most = 500 // each takes 400 kB
	order := rand.New(rand.NewPCG(c.Seed, math.MaxUint64)).Perm(len(files))
	cutouts := make([]simrig.Exhibit, min(len(files), c.Trials, most))
	for i := range cutouts {
		if cutouts[i], err = simrig.ReadCutout(files[order[i]]); err != nil {
			return nil, err
		}
	}
	return func(rng *rand.Rand, trial int) simrig.Exhibit { return cutouts[trial%len(cutouts)].Sized(rng) }, nil
}
