package models

import (
	"errors"
	"fmt"
	"math"
)

// Rule says what a search remembers.
type Rule string

const (
	// Memoryless is the paper's rule: only the present glimpse counts, and there
	// is always a target.
	Memoryless Rule = "memoryless"
	// Belief keeps the odds of every place, label and of absence over all glimpses.
	Belief Rule = "belief"
)

// Policy says how a saccade is picked from a map of Accuracy.
type Policy string

const (
	// Max goes to the cell with the largest output (eq. 5).
	Max Policy = "max"
	// Mean goes to the output-weighted mean, in log-polar coordinates (eq. 6).
	Mean Policy = "mean"
)

// SaccadeLimit is the largest budget of saccades that a search may be given.
const SaccadeLimit = 1000

// Decision holds the settings of the search, which package controller applies.
type Decision struct {
	Rule   Rule   `toml:"rule"`
	Policy Policy `toml:"policy"`
	// PriorExponent sets eq. 4's prior over saccades, which is proportional to
	// their length to this power: 0 is uniform over the motor map, 2 over the picture.
	PriorExponent float64 `toml:"prior_exponent"`
	// Cost is the gain, in nats, that a saccade must promise.
	Cost        float64 `toml:"cost"`
	MaxSaccades int     `toml:"max_saccades"`
	// Forced makes all MaxSaccades whatever the gain.
	Forced bool `toml:"forced"`

	Evidence Evidence `toml:"evidence,omitempty"`
}

// Evidence calibrates the Belief rule.
type Evidence struct {
	// The log odds of a place that the fovea has read are
	// What x What's + Where x Where's + Bias. The two saw the same pixels, so
	// their log odds are not simply added.
	What  float64 `toml:"what"`
	Where float64 `toml:"where"`
	Bias  float64 `toml:"bias"`
	// Accuracy is how often What reads a centred target correctly.
	Accuracy float64 `toml:"accuracy"`
	// Found is the probability of presence above which a target is reported.
	Found float64 `toml:"found"`
}

// Check reports the first setting that is out of range.
func (d Decision) Check() error {
	e := d.Evidence
	switch {
	case d.Rule != Memoryless && d.Rule != Belief:
		return fmt.Errorf("rule %q must be %q or %q", d.Rule, Memoryless, Belief)
	case d.Policy != Max && d.Policy != Mean:
		return fmt.Errorf("policy %q must be %q or %q", d.Policy, Max, Mean)
	case !(math.Abs(d.PriorExponent) <= 10):
		return errors.New("prior_exponent must be from -10 to 10")
	case !(d.Cost >= 0 && d.Cost <= 100):
		return errors.New("cost must be from 0 to 100")
	case d.MaxSaccades < 0 || d.MaxSaccades > SaccadeLimit:
		return fmt.Errorf("max_saccades must be from 0 to %d", SaccadeLimit)
	case d.Rule == Belief && !(e.What > 0 && e.What <= 5 && math.Abs(e.Where) <= 5 && math.Abs(e.Bias) <= 50):
		return errors.New("evidence: what must be above 0, what and where at most 5, and bias at most 50")
	case d.Rule == Belief && !(e.Accuracy > 0 && e.Accuracy <= 1 && e.Found > 0 && e.Found < 1):
		return errors.New("evidence: accuracy and found must be between 0 and 1")
	}
	return nil
}

// LogOdds joins the two networks' log odds for a place.
func (e Evidence) LogOdds(what, where float64) float64 { return e.What*what + e.Where*where + e.Bias }
