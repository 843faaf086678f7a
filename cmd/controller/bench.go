package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/internal/bench"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/internal/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
)

type benchCommand struct {
	sceneFlags
	Models []string `placeholder:"NAME|DIR" help:"The packs to time (reference,clutter,digits). A taught one is set beside digits."`
	Rounds int      `default:"9" placeholder:"N" help:"Each figure is the median of this many rounds (9)."`
	JSON   bool     `help:"Write one JSON event a line."`
}

func (c *benchCommand) Run(ctx context.Context) error {
	if c.Rounds < 1 {
		return wrongCall{errors.New("--rounds must be at least 1")}
	}
	if err := c.check(); err != nil {
		return wrongCall{err}
	}
	if c.Models == nil && c.Scenes {
		c.Models = []string{builtin.Digits}
	} else if c.Models == nil {
		c.Models = []string{builtin.Reference, builtin.Clutter, builtin.Digits}
	}
	var packs []*models.Pack
	for _, name := range append([]string{builtin.Reference, builtin.Digits}, c.Models...) {
		pack, eye, err := openPack(name)
		if err != nil {
			return err
		}
		if err := eye.Close(); err != nil {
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
	for _, timing := range timings {
		err = errors.Join(err, events.Writer{To: os.Stdout, JSON: c.JSON}.Write(timing))
	}
	return err
}
