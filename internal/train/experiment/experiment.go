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

// Recipe names a pair of architectures and the way they are taught.
type Recipe string

const (
	// Reference is the paper's method.
	Reference Recipe = "reference"
	// Clutter is the paper's task done as well as the same bandwidth allows.
	Clutter Recipe = "clutter"
	// Digits finds digits of any size in real scenes.
	Digits Recipe = "digits"
	// Taught is Digits for a user's own targets. No experiment file can name it.
	Taught Recipe = "taught"
)

// Default returns the settings from which the built-in pack of that name is made.
func (r Recipe) Default() Experiment {
	e := Experiment{
		Version: formatVersion, Recipe: r, Seed: 1, Clutter: display.PaperClutter,
		Eval: Eval{
			Trials: 1000, ExhaustiveTrials: 50, Saccades: []int{1, 2, 5},
			Contrasts:      []float64{0.7, 0.5, 0.3},
			Eccentricities: []float64{4, 8.5, 13, 17.5, 22, 26.5, 31, 35.5, 40},
		},
	}
	if r == Reference {
		e.Retina = retina.PaperOpts
		e.Decision = models.Decision{Rule: models.Memoryless, Policy: models.Max, MaxSaccades: 5}
		e.Train = Train{
			Samples: 200,
			What:    nn.Schedule{Steps: 6000, Batch: 128, Shard: 32, Optimiser: nn.Adam, LearningRate: 0.002},
			Where:   nn.Schedule{Steps: 2000, Batch: 256, Shard: 128, Optimiser: nn.Adam, LearningRate: 0.002},
		}
		return e
	}
	if r == Taught {
		e = Digits.Default()
		e.Recipe, e.Decision.Scan.Smallest, e.Decision.Scan.Band = r, 24, 16
		// Its Where has learnt for less long, and its What is cheaper to ask.
		e.Decision.Scan.Lead, e.Decision.Cost = 0.03, 0.0005
		e.Train.Samples, e.Train.What.Steps, e.Train.What.Batch, e.Train.Where.Steps, e.Train.Where.Batch = 240, 1900, 128, 1000, 48
		e.Train.What.LearningRate = 0.005
		return e
	}
	if r == Digits {
		e.Retina = retina.SceneOpts
		e.Decision = models.Decision{
			Rule: models.Scan, Policy: models.Max, MaxSaccades: models.AsNeeded, Cost: 0.003,
			Evidence: models.Evidence{Clues: models.Clues{What: 1}, Accuracy: 0.95, Found: 0.5}, // until calibrated
			Scan:     models.ScanOpts{Smallest: 16, Band: 8, Pitch: 84, Lead: 0.1, Confirm: 1.8},
		}
		e.Train = Train{
			Samples: 1000,
			What:    nn.Schedule{Steps: 28000, Batch: 256, Shard: 32, Optimiser: nn.Muon, LearningRate: 0.003, WeightDecay: 0.05},
			Where:   nn.Schedule{Steps: 4500, Batch: 128, Shard: 8, Optimiser: nn.Muon, LearningRate: 0.007, WeightDecay: 0.02},
		}
		return e
	}
	e.Retina = retina.DefaultOpts
	e.Decision = models.Decision{
		Rule: models.Belief, Policy: models.Max, MaxSaccades: 24, Cost: 0.003,
		Evidence: models.Evidence{Clues: models.Clues{What: 1}, Accuracy: 0.95, Found: 0.5}, // until calibrated
	}
	e.Train = Train{
		LensShare: 0.6, Samples: 12000,
		What:  nn.Schedule{Steps: 15000, Batch: 256, Shard: 16, Optimiser: nn.Muon, LearningRate: 0.003, WeightDecay: 0.05},
		Where: nn.Schedule{Steps: 8000, Batch: 128, Shard: 8, Optimiser: nn.Muon, LearningRate: 0.007, WeightDecay: 0.02},
	}
	return e
}
