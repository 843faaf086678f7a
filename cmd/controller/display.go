package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strconv"
)

type displayCommand struct {
	Out string `required:"" placeholder:"DIR" help:"A new or empty folder for the pictures and labels.csv."`
	trialFlags
}

func (c *displayCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return wrongCall{err}
	}
	trials, err := c.series()
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(c.Out); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder, so that nothing is overwritten", c.Out)
	}
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return err
	}
	labels := [][]string{{"file", "label", "x", "y"}}
	for i := 0; i < c.Trials && ctx.Err() == nil; i++ {
		trial, name := trials(i), fmt.Sprintf("%04d.png", i)
		if err := writeFile(filepath.Join(c.Out, name), func(w io.Writer) error { return png.Encode(w, trial.Picture) }); err != nil {
			return err
		}
		for _, t := range trial.Targets {
			labels = append(labels, []string{name, strconv.Itoa(t.Label), strconv.Itoa(t.Centre.X), strconv.Itoa(t.Centre.Y)})
		}
		if len(trial.Targets) == 0 {
			labels = append(labels, []string{name, "", "", ""})
		}
	}
	if err := writeFile(filepath.Join(c.Out, "labels.csv"), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(labels) }); err != nil {
		return err
	}
	return ctx.Err()
}
