package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/internal/bench"
	"example.org/saccade/internal/events"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
)

type benchCommand struct {
	Models []string `default:"reference,clutter" placeholder:"NAME|DIR" help:"The packs to time (reference,clutter)."`
	Rounds int      `default:"9" placeholder:"N" help:"Each figure is the median of this many rounds (9)."`
	JSON   bool     `help:"Write one JSON event a line."`
}

func (c *benchCommand) Run(ctx context.Context) error {
	if c.Rounds < 1 {
		return wrongCall{errors.New("--rounds must be at least 1")}
	}
	var packs []*models.Pack
	for _, name := range append([]string{builtin.Reference}, c.Models...) {
		pack, eye, err := openPack(name)
		if err != nil {
			return err
		}
		if err := eye.Close(); err != nil {
			return err
		}
		packs = append(packs, pack)
	}
	fmt.Fprintln(os.Stderr, "building the dense baseline's matrix, then timing on one thread")
	timings, err := bench.Run(ctx, packs[0], packs[1:], c.Rounds)
	for _, timing := range timings {
		err = errors.Join(err, events.Writer{To: os.Stdout, JSON: c.JSON}.Write(timing))
	}
	return err
}
