package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train"
	"example.org/saccade/internal/train/experiment"
)

type trainCommand struct {
	Out         string  `required:"" placeholder:"DIR" help:"The pack's folder."`
	Recipe      string  `enum:",reference,clutter,digits" default:"" placeholder:"NAME" help:"reference (the default), clutter or digits."`
	Experiment  string  `placeholder:"FILE" help:"Settings in TOML, laid over the recipe's. Flags override them."`
	Seed        *uint64 `placeholder:"N" help:"The same seed gives the same pack (1)."`
	MNIST       string  `placeholder:"DIR" help:"The folder of MNIST's training files, if not that of make mnist."`
	Corpus      string  `placeholder:"DIR" help:"The folder of the digits recipe's photographs and fonts, if not that of make corpus."`
	Checkpoints string  `placeholder:"DIR" help:"Keep checkpoints here, so that variants share their common stages. Otherwise they lie beside the pack until it is written."`
}

func (c *trainCommand) Run(ctx context.Context) error {
	named, err := experiment.RecipeIn(c.Experiment)
	if err != nil {
		return err
	}
	recipe := cmp.Or(experiment.Recipe(c.Recipe), named, experiment.Reference)
	job := train.Job{Out: c.Out, Corpus: c.Corpus, Checkpoints: c.Checkpoints, Progress: os.Stderr}
	if job.Experiment, err = recipe.Default().Over(c.Experiment); err != nil {
		return err
	}
	job.Experiment.Recipe = recipe
	override(&job.Experiment.Seed, c.Seed)
	if err := job.Experiment.Check(); err != nil {
		return wrongCall{err}
	}
	if job.Digits, err = mnist.Training(c.MNIST); err != nil {
		return err
	}
	start := time.Now()
	if err := train.Run(ctx, job); ended(ctx, err) {
		fmt.Fprintln(os.Stderr)
		return errors.New("interrupted; the same command resumes from the last checkpoint")
	} else if err != nil {
		return err
	}
	_, err = fmt.Printf("wrote %s in %v\n", c.Out, time.Since(start).Round(time.Second))
	return err
}
