package main

import (
	"context"
	"errors"
	"os"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/rig"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models"
)

// drillFlags switch eval to the simulated rig.
type drillFlags struct {
	Sim    bool   `help:"Measure calibration, aiming, pursuit, exploration and faults on the simulated rig, by default with the digits pack."`
	Scene  string `placeholder:"FILE" help:"With --sim, a panorama for the rig to stand in."`
	Config string `placeholder:"FILE" help:"With --sim, a file whose [sim] section describes the rig."`
}

func (c *evalCommand) drills(ctx context.Context, pack *models.Pack, digits []mnist.Digit) error {
	m := pack.Manifest()
	e, err := c.settings(m)
	if err != nil {
		return err
	}
	settings, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	world, picture, err := (&simFlags{Scene: c.Scene}).world(sim.Room)
	if err != nil {
		return err
	}
	if picture != nil || m.Decision.Rule != models.Scan {
		return wrongCall{errors.New("--sim needs a pack for targets of any size, and any --scene to be a panorama twice as wide as high")}
	}
	job := rig.Job{
		Parts: c.Only, Spec: settings.Sim, World: world, Pack: pack, Opts: controller.Opts{Decision: e.Decision},
		Digits: digits, Seed: e.Seed, Trials: 300, Progress: os.Stderr,
		Report: func(f rig.Figure) error { return events.Writer{To: os.Stdout, JSON: c.JSON}.Write(f) },
	}
	override(&job.Trials, c.Trials)
	return rig.Run(ctx, job)
}
