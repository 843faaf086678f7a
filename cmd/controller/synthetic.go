package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/figure"
	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/models"
)

// trialFlags describe a series of synthetic displays.
type trialFlags struct {
	Trials       int      `default:"20" placeholder:"N" help:"How many displays (20)."`
	Contrast     float64  `default:"0.7" placeholder:"C" help:"The digit's contrast, from 0 to 1 (0.7)."`
	Eccentricity *float64 `placeholder:"PX" help:"Its distance from the centre, from 0 to 50 (varied, up to 40)."`
	Absent       float64  `placeholder:"SHARE" help:"The share of displays with no digit (0)."`
	Targets      int      `default:"1" placeholder:"N" help:"Digits in a display, up to 4 (1)."`
	Lens         bool     `help:"Add a camera's blur and noise."`
	Seed         uint64   `default:"1" placeholder:"N" help:"The same seed gives the same displays (1)."`
}

func (f *trialFlags) check() error {
	switch e := f.Eccentricity; {
	case f.Trials < 1:
		return errors.New("--trials must be at least 1")
	case !(f.Contrast >= 0 && f.Contrast <= 1):
		return errors.New("--contrast must be from 0 to 1")
	case e != nil && !(*e >= 0 && *e <= display.MaxEccentricity):
		return fmt.Errorf("--eccentricity must be from 0 to %d", display.MaxEccentricity)
	case !(f.Absent >= 0 && f.Absent <= 1):
		return errors.New("--absent must be from 0 to 1")
	case f.Targets < 1 || f.Targets > display.MaxTargets:
		return fmt.Errorf("--targets must be from 1 to %d", display.MaxTargets)
	}
	return nil
}

func (f *trialFlags) condition() display.Condition {
	c := display.Condition{Contrast: f.Contrast, Eccentricity: display.Varied, Targets: f.Targets, Absent: f.Absent, Lens: f.Lens}
	override(&c.Eccentricity, f.Eccentricity)
	return c
}

// generator returns the function from a trial's index and condition to the trial.
func (f *trialFlags) generator() (func(int, display.Condition) display.Trial, error) {
	digits, err := mnist.Test()
	generator := display.NewGenerator(digits, display.PaperClutter)
	return func(i int, c display.Condition) display.Trial { return generator.Trial(f.Seed, i, c) }, err
}

// series is generator in the flags' condition.
func (f *trialFlags) series() (func(int) display.Trial, error) {
	generate, err := f.generator()
	return func(i int) display.Trial { return generate(i, f.condition()) }, err
}

func (f *trialFlags) newDemo(s *session) (*demo.Demo, error) {
	generate, err := f.generator()
	return demo.New(s.remote.Remote, generate, f.condition()), err
}

func (c *runCommand) synthetic(ctx context.Context, s *session) error {
	if err := readsDigits(s.eye.Manifest(), "try it with controller search, or controller --sim --target"); err != nil {
		return wrongCall{err}
	}
	trials, err := c.series()
	if err != nil {
		return err
	}
	if c.Figure != "" {
		if s.opts.Rule == models.Scan {
			return wrongCall{errors.New("--figure draws a search at one scale, as by clutter or reference; for this pack use search --out")}
		}
		if !strings.EqualFold(filepath.Ext(c.Figure), ".png") {
			return wrongCall{errors.New("--figure needs a name that ends in .png")}
		}
		if err := figure.File.Write(c.Figure, func(w io.Writer) error { return figure.Trial(w, s.pack, s.eye, s.opts, trials(0)) }); err != nil {
			return err
		}
	}
	s.source = events.Source{Name: "synthetic"}
	tally := score.Tally{All: c.All}
	report := func(r controller.Result, trial display.Trial) error {
		return s.reportTrial(&tally, r, score.Truth(trial.Targets, s.seeker.Opts().Find))
	}
	if c.demo != nil {
		err = s.attend(ctx, c.demo.Loop(s.seeker, c.trials(), report))
	} else {
		err = c.searchEach(ctx, s.seeker, trials, report)
	}
	if err != nil && !ended(ctx, err) {
		return err
	}
	return errors.Join(s.out.Write(s.summary(&tally)), c.cutShort(ctx))
}

// searchEach searches the displays as fast as it can.
func (c *runCommand) searchEach(ctx context.Context, seeker *controller.Seeker, trials func(int) display.Trial, report func(controller.Result, display.Trial) error) error {
	for i := 0; i < c.Trials && ctx.Err() == nil; i++ {
		trial := trials(i)
		frame := camera.FromGray(trial.Picture)
		frame.Seq = uint64(i)
		result, err := seeker.Picture(&frame)
		if err != nil {
			return err
		}
		if err := report(result, trial); err != nil {
			return err
		}
	}
	return nil
}

// reportTrial writes a result with its truth, and counts it.
func (s *session) reportTrial(tally *score.Tally, r controller.Result, truth []score.Target) error {
	picked := s.seeker.Opts().Find != "" // which a command may change
	tally.Picked = tally.Picked || picked
	tally.Add(r, truth)
	for i, answer := range s.answers(r) {
		answer.Truth = new(*string)
		// Among several, a find must lie on its digit: the nearest may be far away.
		nearest, on := score.Nearest(truth, r.Answers[i])
		if astray := answer.Found && !on && (tally.All || picked); nearest >= 0 && !astray {
			*answer.Truth = &truth[nearest].Label
		}
		if err := s.out.Write(answer); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) summary(tally *score.Tally) score.Summary {
	summary := tally.Summary(s.eye.Manifest().Name)
	summary.ByTarget = tally.All || tally.Picked
	if tally.Picked { // the other digits may be guessed correctly
		summary.CalibrationError = nil
	}
	return summary
}
