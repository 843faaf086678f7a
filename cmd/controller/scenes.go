package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/scenes"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
)

// sceneFlags switch eval and bench from the paper's display to photographs.
type sceneFlags struct {
	Scenes bool   `help:"Use cards in photographs instead of the paper's display, and by default the digits pack. Needs make corpus."`
	Corpus string `placeholder:"DIR" help:"With --scenes, the folder of photographs and fonts, if not that of make corpus."`
}

func (f *sceneFlags) check() error {
	if f.Corpus != "" && !f.Scenes {
		return errors.New("--corpus applies only to --scenes")
	}
	return nil
}

func (f *sceneFlags) load(ctx context.Context, pack *models.Pack, part scene.Part, digits []mnist.Digit) (*scene.Corpus, error) {
	if m := pack.Manifest(); m.Decision.Rule != models.Scan {
		return nil, wrongCall{fmt.Errorf("--scenes needs a pack for targets of any size, such as digits; %s reads one size", m.Name)}
	}
	return scene.Load(ctx, f.Corpus, part, digits)
}

func (c *evalCommand) scenes(ctx context.Context, pack *models.Pack, digits []mnist.Digit) error {
	e, err := c.settings(pack.Manifest())
	if err != nil {
		return err
	}
	job := scenes.Job{Parts: c.Only, Pack: pack, Opts: controller.Opts{Decision: e.Decision}, Seed: e.Seed, Trials: e.Eval.Trials, Progress: os.Stderr}
	if job.Corpus, err = c.load(ctx, pack, map[bool]scene.Part{false: scene.Test, true: scene.Tune}[c.HeldBack], digits); err != nil {
		return err
	}
	measures, err := scenes.Run(ctx, job)
	for _, m := range measures {
		err = cmp.Or(err, events.Writer{To: os.Stdout, JSON: c.JSON}.Write(m))
	}
	return err
}
