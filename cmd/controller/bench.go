package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"example.org/saccade/internal/app"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench"
	"example.org/saccade/internal/measure/bench/whole"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
)

type benchCommand struct {
	sceneFlags
	Models  []string      `placeholder:"NAME|DIR" help:"Time only the fixations of these packs (reference,clutter,digits). A taught one is set beside digits."`
	Rounds  int           `default:"9" placeholder:"N" help:"Each figure for fixations is the median of this many rounds (9)."`
	Only    []whole.Part  `placeholder:"PART" help:"Only these: fixations, library, search, live, rpicam, dashboard, replay, eval, teach. Or scaling, which is otherwise left out."`
	Watch   time.Duration `default:"2s" placeholder:"2s" help:"How long each live camera is timed for."`
	Program string        `type:"existingfile" placeholder:"FILE" help:"Time this other build of the controller, on the same inputs, in all parts but fixations and library."`
	JSON    bool          `help:"Write one JSON event a line."`
}

// fixations is the part that holds packs against their baselines.
const fixations whole.Part = "fixations"

func (c *benchCommand) Run(ctx context.Context) error {
	parts, err := c.parts()
	if err != nil {
		return cli.Usage(err)
	}
	if slices.Contains(parts, fixations) {
		if err := c.timeFixations(ctx); err != nil {
			return err
		}
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	out := events.Writer{To: os.Stdout, JSON: c.JSON}
	return whole.Run(ctx, whole.Job{Program: cmp.Or(c.Program, program), Parts: parts, Watch: c.Watch, Report: func(cost whole.Cost) error { return out.Write(cost) }})
}

// parts checks the flags, and returns what they ask for.
func (c *benchCommand) parts() ([]whole.Part, error) {
	all := append([]whole.Part{fixations}, whole.Parts...)
	for _, part := range c.Only {
		if !slices.Contains(all, part) {
			return nil, fmt.Errorf("--only %q is not one of %v", part, all)
		} else if part != fixations && (c.Scenes || c.Models != nil) {
			return nil, fmt.Errorf("--scenes and --models do not apply to --only %s", part)
		}
	}
	switch {
	case c.Rounds < 1:
		return nil, errors.New("--rounds must be at least 1")
	case c.Watch < time.Second/2:
		return nil, errors.New("--watch must be at least 0.5s")
	case c.Only != nil:
		return c.Only, c.check()
	case c.Scenes || c.Models != nil:
		return []whole.Part{fixations}, c.check()
	}
	return slices.DeleteFunc(all, func(p whole.Part) bool { return p == whole.Scaling }), c.check()
}

func (c *benchCommand) timeFixations(ctx context.Context) error {
	if c.Models == nil && c.Scenes {
		c.Models = []string{builtin.Digits}
	} else if c.Models == nil {
		c.Models = []string{builtin.Reference, builtin.Clutter, builtin.Digits}
	}
	var packs []*models.Pack
	for _, name := range append([]string{builtin.Reference, builtin.Digits}, c.Models...) {
		pack, err := app.TryPack(name)
		if err != nil {
			return err
		}
		packs = append(packs, pack)
	}
	if !c.Scenes {
		fmt.Fprintln(os.Stderr, "building the dense baseline's matrix, then timing on one thread")
		return c.write(bench.Run(ctx, packs[0], packs[1], packs[2:], c.Rounds))
	}
	for _, pack := range packs[2:] {
		if err := c.write(c.timeScenes(ctx, pack)); err != nil {
			return err
		}
	}
	return nil
}

func (c *benchCommand) timeScenes(ctx context.Context, pack *models.Pack) ([]bench.Timing, error) {
	digits, err := mnist.Test()
	if err != nil {
		return nil, err
	}
	corpus, err := c.load(ctx, pack, scene.Test, digits)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "painting scenes, and timing pack", pack.Manifest().Name, "on one thread")
	return bench.Scenes(ctx, pack, corpus, c.Rounds)
}

func (c *benchCommand) write(timings []bench.Timing, err error) error {
	return cli.PrintAll(events.Writer{To: os.Stdout, JSON: c.JSON}, timings, err)
}
