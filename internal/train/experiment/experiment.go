// Package experiment describes what `train` and `eval` do, and reads that from a
// TOML file.
package experiment

import (
	"errors"
	"fmt"
	"slices"

	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

const (
	formatVersion = 1
	maxForced     = 1000 // saccades
)

// Experiment is every setting of a training and of an evaluation.
type Experiment struct {
	Version  int             `toml:"version"`
	Recipe   Recipe          `toml:"recipe"`
	Seed     uint64          `toml:"seed"`
	Clutter  display.Clutter `toml:"clutter"`
	Retina   retina.Opts     `toml:"retina"`
	Train    Train           `toml:"train"`
	Decision models.Decision `toml:"decision"`
	Eval     Eval            `toml:"eval"`
}

// Train is how the networks learn.
type Train struct {
	// LensShare is the share of training displays seen through blur and noise.
	LensShare float64 `toml:"lens_share"`
	// TrialAndError trains the reference recipe's Where on the outcome of its own
	// saccades (eq. 9) instead of the accuracy map (eq. 10).
	TrialAndError bool `toml:"trial_and_error"`
	// Samples sizes what is measured between and after the trainings: displays
	// for the accuracy map, or searches for calibration.
	Samples int         `toml:"samples"`
	What    nn.Schedule `toml:"what"`
	Where   nn.Schedule `toml:"where"`
}

// Eval is the grid of conditions that is measured.
type Eval struct {
	Trials         int       `toml:"trials"` // for each cell
	Contrasts      []float64 `toml:"contrasts"`
	Eccentricities []float64 `toml:"eccentricities"`
	// Saccades lists the numbers of forced saccades after which to score.
	Saccades []int `toml:"saccades"`
	// ExhaustiveTrials caps the trials of the exhaustive baseline, which costs
	// hundreds of fixations each.
	ExhaustiveTrials int     `toml:"exhaustive_trials"`
	Absent           float64 `toml:"absent"` // the share of empty displays
	Lens             bool    `toml:"lens"`
}

// Over returns e with the settings in a file laid over it. An empty path changes nothing.
func (e Experiment) Over(path string) (Experiment, error) {
	if path == "" {
		return e, nil
	}
	e.Eval.Contrasts, e.Eval.Eccentricities = slices.Clone(e.Eval.Contrasts), slices.Clone(e.Eval.Eccentricities)
	e.Eval.Saccades = slices.Clone(e.Eval.Saccades)
	if err := tomlfile.Read(path, &e); err != nil {
		return e, err
	}
	if err := e.Check(); err != nil {
		return e, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

// RecipeIn returns the recipe that a file names, if any.
func RecipeIn(path string) (Recipe, error) {
	var e Experiment
	if path == "" {
		return "", nil
	}
	err := tomlfile.Read(path, &e)
	return e.Recipe, err
}

// Check reports the first setting that is out of range.
func (e *Experiment) Check() error {
	switch {
	case e.Version != formatVersion:
		return fmt.Errorf("version is %d, and this program reads version %d", e.Version, formatVersion)
	case e.Recipe != Reference && e.Recipe != Clutter && e.Recipe != Digits:
		return fmt.Errorf("recipe %q must be %q, %q or %q", e.Recipe, Reference, Clutter, Digits)
	case e.Seed >= 1<<63:
		return errors.New("seed must be below 2^63")
	case !(e.Train.LensShare >= 0 && e.Train.LensShare <= 1):
		return errors.New("train: lens_share must be from 0 to 1")
	case e.Train.Samples < 10 || e.Train.Samples > 1_000_000:
		return errors.New("train: samples must be from 10 to a million")
	}
	for _, section := range []struct {
		name string
		err  error
	}{
		{"clutter", e.Clutter.Check()}, {"retina", e.Retina.Check()}, {"decision", e.Decision.Check()},
		{"train.what", e.Train.What.Check()}, {"train.where", e.Train.Where.Check()}, {"eval", e.Eval.Check()},
	} {
		if section.err != nil {
			return fmt.Errorf("%s: %w", section.name, section.err)
		}
	}
	return nil
}

// Check reports the first setting that is out of range.
func (e *Eval) Check() error {
	switch {
	case e.Trials < 1 || e.Trials > 1_000_000:
		return errors.New("trials must be from 1 to a million")
	case len(e.Contrasts) == 0 || !within(e.Contrasts, 0, 1):
		return errors.New("contrasts must list different values from 0 to 1")
	case len(e.Eccentricities) == 0 || !within(e.Eccentricities, 0, display.MaxEccentricity):
		return fmt.Errorf("eccentricities must list different values from 0 to %d px", display.MaxEccentricity)
	case !within(e.Saccades, 1, maxForced):
		return fmt.Errorf("saccades must list different counts from 1 to %d", maxForced)
	case e.ExhaustiveTrials < 0:
		return errors.New("exhaustive_trials must be 0 or more")
	case !(e.Absent >= 0 && e.Absent <= 1):
		return errors.New("absent must be from 0 to 1")
	}
	return nil
}

// within reports whether the values are in range, and all different.
func within[T int | float64](values []T, low, high T) bool {
	for i, v := range values {
		if inRange := v >= low && v <= high; !inRange || slices.Contains(values[:i], v) {
			return false
		}
	}
	return true
}
