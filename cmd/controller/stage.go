package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"example.org/saccade/internal/drill"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/internal/score"
	"example.org/saccade/internal/sim"
	"example.org/saccade/models"
)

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
