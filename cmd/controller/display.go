package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"example.org/saccade/internal/app"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/sim/cards"
	"example.org/saccade/internal/sim/mnist"
)

type displayCommand struct {
	Listen string `xor:"where" placeholder:"ADDR" help:"Show displays in a browser, at a PORT on this computer or at HOST:PORT (a free port)."`
	Cards  string `xor:"where" placeholder:"FILE.pdf" help:"Write printable cards of the ten digits, which --seed picks."`
	Out    string `xor:"where" placeholder:"DIR" help:"Write --trials displays and labels.csv to a new or empty folder."`
	app.TrialFlags
}

func (c *displayCommand) Run(ctx context.Context) error {
	if err := c.Check(); err != nil {
		return cli.Usage(err)
	}
	if c.Out != "" {
		trials, err := c.Displays()
		if err != nil {
			return err
		}
		return cards.WritePictures(ctx, c.Out, c.Trials, trials)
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
	listener, err := app.Listen(c.Listen)
	if err != nil {
		return err
	}
	fmt.Println(listener.URL())
	fmt.Fprintln(os.Stderr, "Open this in a browser. Click or space: next. F: full screen. C or the top left corner: controls. Ctrl-C here: stop.")
	return listener.Serve(ctx, cards.NewSite(digits, c.Seed, c.Condition()))
}

func (c *displayCommand) writeCards(digits []mnist.Digit) error {
	if !cli.HasExt(c.Cards, ".pdf") {
		return cli.Usagef("--cards needs a name that ends in .pdf")
	}
	return output.New.Write(c.Cards, func(w io.Writer) error { return cards.WriteCards(w, digits, c.Seed) })
}
