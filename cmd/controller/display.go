package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/sim/cards"
	"example.org/saccade/internal/sim/mnist"
)

type displayCommand struct {
	Listen string `xor:"where" placeholder:"ADDR" help:"Show displays in a browser, at a PORT on this computer or at HOST:PORT (a free port)."`
	Cards  string `xor:"where" placeholder:"FILE.pdf" help:"Write printable cards of the ten digits, which --seed picks."`
	Out    string `xor:"where" placeholder:"DIR" help:"Write --trials displays and labels.csv to a new or empty folder."`
	trialFlags
}

func (c *displayCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return wrongCall{err}
	}
	if c.Out != "" {
		return c.writePictures(ctx)
	}
	digits, err := mnist.Test()
	if err != nil {
		return err
	}
	if c.Cards != "" {
		return c.writeCards(digits)
	}
	return c.serve(ctx, digits)
}

func (c *displayCommand) serve(ctx context.Context, digits []mnist.Digit) error {
	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	fmt.Println(listener.URL())
	fmt.Fprintln(os.Stderr, "Open this in a browser. Click or space: next. F: full screen. C or the top left corner: controls. Ctrl-C here: stop.")
	return listener.Serve(ctx, cards.NewSite(digits, c.Seed, c.condition()))
}

// listen takes the address that was given to --listen.
func listen(given string) (*web.Listener, error) {
	address, err := web.Address(given)
	if err != nil {
		return nil, wrongCall{fmt.Errorf("--listen %w", err)}
	}
	return web.Listen(address)
}

func (c *displayCommand) writeCards(digits []mnist.Digit) error {
	if !strings.EqualFold(filepath.Ext(c.Cards), ".pdf") {
		return wrongCall{errors.New("--cards needs a name that ends in .pdf")}
	}
	return output.New.Write(c.Cards, func(w io.Writer) error { return cards.WriteCards(w, digits, c.Seed) })
}

func (c *displayCommand) writePictures(ctx context.Context) error {
	trials, err := c.series()
	if err != nil {
		return err
	}
	if err := output.CheckEmpty(c.Out); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return err
	}
	labels := [][]string{{"file", "label", "x", "y"}}
	for i := 0; i < c.Trials && ctx.Err() == nil; i++ {
		trial, name := trials(i), fmt.Sprintf("%04d.png", i)
		if err := output.New.Write(filepath.Join(c.Out, name), func(w io.Writer) error { return png.Encode(w, trial.Picture) }); err != nil {
			return err
		}
		for _, t := range trial.Targets {
			labels = append(labels, []string{name, strconv.Itoa(t.Label), strconv.Itoa(t.Centre.X), strconv.Itoa(t.Centre.Y)})
		}
		if len(trial.Targets) == 0 {
			labels = append(labels, []string{name, "", "", ""})
		}
	}
	if err := output.New.Write(filepath.Join(c.Out, "labels.csv"), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(labels) }); err != nil {
		return err
	}
	return ctx.Err()
}
