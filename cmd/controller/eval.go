package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"example.org/saccade/internal/measure/paper"
	"example.org/saccade/internal/measure/rig"
	"example.org/saccade/internal/measure/scenes"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
)

type evalCommand struct {
	packFlags
	sceneFlags
	drillFlags
	boxFlags
	Pictures     string    `placeholder:"DIR" help:"Put these in the paper's display instead of digits: a subfolder of test pictures for each label."`
	Only         []string  `placeholder:"PART" help:"Only these of --scenes: cards, empty, monitor, films. Or of --sim: calibration, aim, pursuit, exploration, faults."`
	Experiment   string    `placeholder:"FILE" help:"Settings in TOML. Flags override them."`
	Trials       *int      `placeholder:"N" help:"Trials for each cell (1000), or with --sim of exploration (300)."`
	Contrast     []float64 `placeholder:"C" help:"The contrasts (0.7,0.5,0.3)."`
	Eccentricity []float64 `placeholder:"PX" help:"The eccentricities (the paper's nine, from 4 to 40)."`
	Absent       *float64  `placeholder:"SHARE" help:"The share of displays with no digit (0)."`
	Lens         bool      `help:"Add a camera's blur and noise."`
	Seed         *uint64   `placeholder:"N" help:"The same seed gives the same displays (1)."`
	HeldBack     bool      `help:"Use the digits and photographs that training holds back for tuning, not the test ones."`
	MNIST        string    `placeholder:"DIR" help:"With --held-back, the folder of MNIST's training files, if not that of make mnist."`
	Out          string    `placeholder:"DIR" help:"Also write the table, the JSON, every fixation as CSV and the plots here."`
}

func (c *evalCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return wrongCall{err}
	}
	if c.Boxes != "" {
		return c.boxes(ctx)
	}
	recipe, err := experiment.RecipeIn(c.Experiment)
	if err != nil {
		return err
	}
	c.Models = cmp.Or(c.Models, string(recipe))
	pack, eye, err := c.open(map[bool]string{false: builtin.Clutter, true: builtin.Digits}[c.Scenes || c.Sim || c.Pictures != ""])
	if err != nil {
		return err
	}
	if err := eye.Close(); err != nil {
		return err
	}
	job := paper.Job{Pack: pack, HeldBack: c.HeldBack, Fixations: io.Discard, Progress: os.Stderr}
	if c.Pictures != "" {
		err = job.ShowPictures(ctx, c.Pictures)
	} else {
		job.Digits, err = c.digits(pack.Manifest())
	}
	if err != nil {
		return err
	}
	if c.Scenes {
		return c.scenes(ctx, pack, job.Digits)
	}
	if c.Sim {
		return c.drills(ctx, pack, job.Digits)
	}
	if job.Experiment, err = c.settings(pack.Manifest()); err != nil {
		return err
	}
	var folder *results
	if c.Out != "" {
		if folder, err = beginResults(c.Out, &job); err != nil {
			return err
		}
		defer folder.fixations.Discard()
		job.Fixations = folder.fixations
	}
	report, err := paper.Run(ctx, job)
	if err != nil {
		return err
	}
	if c.JSON {
		err = report.WriteJSON(os.Stdout)
	} else {
		err = report.WriteTable(os.Stdout)
	}
	if c.Out == "" {
		return err
	}
	return errors.Join(err, folder.commit(report))
}

func (c *evalCommand) check() error {
	switch {
	case len(slices.DeleteFunc([]bool{c.Scenes, c.Sim, c.Boxes != "", c.Pictures != ""}, func(given bool) bool { return !given })) > 1:
		return errors.New("give only one of --scenes, --sim, --boxes and --pictures")
	case c.Boxes != "" && (c.Experiment != "" || c.Trials != nil || c.Seed != nil):
		return errors.New("--experiment, --trials and --seed do not apply to --boxes")
	case (c.Boxes != "" || c.Pictures != "") && (c.HeldBack || c.MNIST != ""):
		return errors.New("--held-back and --mnist apply only to digits")
	case (c.Scenes || c.Sim || c.Boxes != "") && (c.Contrast != nil || c.Eccentricity != nil || c.Absent != nil || c.Lens || c.Out != ""):
		return errors.New("--contrast, --eccentricity, --absent, --lens and --out apply only to the paper's display")
	case !c.Sim && (c.Scene != "" || c.Config != ""):
		return errors.New("--scene and --config apply only to --sim")
	}
	parts := map[[2]bool][]string{{true, false}: scenes.Parts, {false, true}: rig.Parts}[[2]bool{c.Scenes, c.Sim}]
	for _, part := range c.Only {
		if !slices.Contains(parts, part) {
			return fmt.Errorf("--only takes %s with --scenes, and %s with --sim", strings.Join(scenes.Parts, ","), strings.Join(rig.Parts, ","))
		}
	}
	if c.Only == nil {
		c.Only = parts
	}
	return cmp.Or(c.sceneFlags.check(), c.boxFlags.check())
}

// settings lays the file over the pack's own settings, and the flags over that.
func (c *evalCommand) settings(m models.Manifest) (experiment.Experiment, error) {
	e := experiment.Reference.Default()
	e.Retina, e.Decision = m.Retina, m.Decision
	e, err := e.Over(c.Experiment)
	if err != nil {
		return e, err
	}
	if e.Retina != m.Retina {
		return e, fmt.Errorf("%s describes another retina than that of pack %s; train a pack from it and name that with --models", c.Experiment, m.Name)
	}
	override(&e.Eval.Trials, c.Trials)
	override(&e.Eval.Absent, c.Absent)
	override(&e.Seed, c.Seed)
	override(&e.Decision.MaxSaccades, c.MaxSaccades)
	e.Eval.Lens = e.Eval.Lens || c.Lens
	if c.Contrast != nil {
		e.Eval.Contrasts = c.Contrast
	}
	if c.Eccentricity != nil {
		e.Eval.Eccentricities = c.Eccentricity
	}
	if err := e.Check(); err != nil {
		return e, wrongCall{err}
	}
	return e, nil
}

func override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

func (c *evalCommand) digits(m models.Manifest) ([]mnist.Digit, error) {
	if err := readsDigits(&m, "measure it with --boxes or --pictures, or run controller --sim --target"); err != nil {
		return nil, wrongCall{err}
	}
	if !c.HeldBack {
		return mnist.Test()
	}
	digits, err := mnist.Training(c.MNIST)
	_, tune := train.HeldBack(digits)
	return tune, err
}
