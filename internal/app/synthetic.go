package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
)

// TrialFlags describe a series of synthetic displays.
type TrialFlags struct {
	Trials       int      `default:"20" placeholder:"N" help:"How many displays (20)."`
	Contrast     float64  `default:"0.7" placeholder:"C" help:"The digit's contrast, from 0 to 1 (0.7)."`
	Eccentricity *float64 `placeholder:"PX" help:"Its distance from the centre, from 0 to 50 (varied, up to 40)."`
	Absent       float64  `placeholder:"SHARE" help:"The share of displays with no digit (0)."`
	Targets      int      `default:"1" placeholder:"N" help:"Digits in a display, up to 4 (1)."`
	Lens         bool     `help:"Add a camera's blur and noise."`
	Seed         uint64   `default:"1" placeholder:"N" help:"The same seed gives the same displays (1)."`
}

// Check refuses a flag that is out of range.
func (f *TrialFlags) Check() error {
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

// Condition returns what the flags ask of each display.
func (f *TrialFlags) Condition() display.Condition {
	c := display.Condition{Contrast: f.Contrast, Eccentricity: display.Varied, Targets: f.Targets, Absent: f.Absent, Lens: f.Lens}
	cli.Override(&c.Eccentricity, f.Eccentricity)
	return c
}

// generator returns the function from a trial's index and condition to the trial.
func (f *TrialFlags) generator() (func(int, display.Condition) display.Trial, error) {
	digits, err := mnist.Test()
	generator := display.NewGenerator(digits, display.PaperClutter)
	return func(i int, c display.Condition) display.Trial { return generator.Trial(f.Seed, i, c) }, err
}

// Displays returns the function from a trial's index to the trial, in the flags' condition.
func (f *TrialFlags) Displays() (func(int) display.Trial, error) {
	generate, err := f.generator()
	return func(i int) display.Trial { return generate(i, f.Condition()) }, err
}

// runSynthetic is --synthetic: it searches the paper's displays, and scores the answers.
func (j *Job) runSynthetic(ctx context.Context, s *session) error {
	if err := ReadsDigits(s.manifest(), "try it with controller search, or controller --sim --target"); err != nil {
		return cli.Usage(err)
	}
	trials, err := j.Displays()
	if err != nil {
		return err
	}
	if j.Figure != "" {
		if err := j.DrawFigure(s.seeker, trials(0)); err != nil {
			return err
		}
	}
	s.source = events.Source{Name: "synthetic"}
	tally := score.Tally{All: j.All}
	report := func(r controller.Result, shown []display.Target) error {
		return s.printTrial(&tally, r, score.Truth(shown, s.seeker.Opts().Find))
	}
	if j.demo != nil {
		err = s.runLoop(ctx, j.demo.Loop(s.seeker, j.trials()), printing{fault: s.fault, result: func(r controller.Result) error { return report(r, j.demo.Digits()) }})
	} else {
		err = j.searchEach(ctx, s, trials, report)
	}
	if err != nil && !cli.Ended(ctx, err) {
		return err
	}
	return j.printSummary(ctx, s, &tally, nil)
}

// searchEach searches the displays as fast as it can.
func (j *Job) searchEach(ctx context.Context, s *session, trials func(int) display.Trial, report func(controller.Result, []display.Target) error) error {
	for i := 0; i < j.Trials && ctx.Err() == nil; i++ {
		trial := trials(i)
		frame := camera.FromGray(trial.Picture)
		frame.Seq = uint64(i)
		result, err := s.seeker.Picture(&frame)
		for _, x := range s.seeker.Fixations() {
			err = cmp.Or(err, s.printFixation(frame.Seq, x))
		}
		if err != nil {
			return err
		}
		if err := report(result, trial.Targets); err != nil {
			return err
		}
	}
	return nil
}

// trials returns how many to run, or 0 for no end.
func (j *Job) trials() int {
	if j.Endless {
		return 0
	}
	return j.Trials
}

// printTrial prints a result with its truth, and counts it.
func (s *session) printTrial(tally *score.Tally, r controller.Result, truth []score.Target) error {
	picked := s.seeker.Opts().Find != "" // which a command may change
	tally.Picked = tally.Picked || picked
	tally.Add(r, truth)
	for i, answer := range events.Answers(s.source, r) {
		answer.Truth = new(*string)
		// Among several, a find must lie on its digit: the nearest may be far away.
		nearest, on := score.Nearest(truth, r.Answers[i])
		if astray := answer.Found && !on && (tally.All || picked); nearest >= 0 && !astray {
			*answer.Truth = &truth[nearest].Label
		}
		if err := s.print(answer); err != nil {
			return err
		}
	}
	return nil
}

// printSummary ends a series of trials. A signal is an error only if they had an end of their own.
func (j *Job) printSummary(ctx context.Context, s *session, tally *score.Tally, aimErrors []float64) error {
	summary := tally.Summary(s.manifest().Name)
	summary.ByTarget = tally.All || tally.Picked
	if tally.Picked { // the other digits may be guessed correctly
		summary.CalibrationError = nil
	}
	if len(aimErrors) > 0 {
		summary.AimError = new(events.Round(stat.Mean(aimErrors, nil), 2))
	}
	if j.Endless {
		return s.print(summary)
	}
	return errors.Join(s.print(summary), cli.Interrupted(ctx))
}
