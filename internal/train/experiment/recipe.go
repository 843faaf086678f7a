package experiment

import (
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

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
