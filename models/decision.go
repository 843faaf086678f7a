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
	// Scan is a belief over scale as well, for pictures and targets of any size.
	Scan Rule = "scan"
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
const SaccadeLimit = 1_000_000

// AsNeeded is the Scan rule's MaxSaccades that lets the budget follow from the picture.
const AsNeeded = -1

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
	Scan     ScanOpts `toml:"scan,omitempty"`
}

// AnySize reports whether the search finds targets of any size, and not only of the one that the networks read.
func (d Decision) AnySize() bool { return d.Rule == Scan }

// Remembers reports whether the search keeps a belief, without which it cannot tell that no target is there.
func (d Decision) Remembers() bool { return d.Rule != Memoryless }

// ScanOpts says how the Scan rule covers a picture with views of the retina.
type ScanOpts struct {
	// Smallest is the least height that is looked for by default, in picture pixels.
	Smallest float64 `toml:"smallest"`
	// A view looks for heights from Band to twice that, and views lie at most Pitch
	// apart. Both are in retina pixels.
	Band  float64 `toml:"band"`
	Pitch float64 `toml:"pitch"`
	// Lead is the least of Where's odds for which the fovea goes to look.
	Lead float64 `toml:"lead"`
	// Confirm is how far above the threshold, in nats, a target's log odds must stay
	// over views and frames before the live loop reports it.
	Confirm float64 `toml:"confirm"`
}

func (o ScanOpts) valid() bool {
	return o.Smallest >= 4 && o.Smallest <= 1e4 && o.Band >= 2 && o.Band <= 128 && o.Pitch >= 2*o.Band && o.Pitch <= 512 &&
		o.Lead > 0 && o.Lead <= 100 && o.Confirm >= 0 && o.Confirm <= 50
}

// Clues are what speaks for a target in one place.
type Clues struct {
	What  float64 `toml:"what"` // each network's log odds
	Where float64 `toml:"where"`
	// Under the Scan rule: the logarithm of its share of the picture's side, that of
	// one more than the number of sure targets of its size, and Glimpse.Clearance.
	Size      float64 `toml:"size,omitempty"`
	Company   float64 `toml:"company,omitempty"`
	Clearance float64 `toml:"clearance,omitempty"`
}

// Evidence calibrates the Belief and Scan rules.
type Evidence struct {
	// The log odds of a place that the fovea has read are Bias plus its Clues,
	// each with its weight. The networks saw the same pixels, so their log odds are
	// not simply added.
	Clues
	Bias float64 `toml:"bias"`
	// Accuracy is how often What reads a centred target correctly.
	Accuracy float64 `toml:"accuracy"`
	// Found is the probability of presence above which a target is reported.
	Found float64 `toml:"found"`
}

// Check reports the first setting that is out of range.
func (d Decision) Check() error {
	e := d.Evidence
	switch {
	case d.Rule != Memoryless && d.Rule != Belief && d.Rule != Scan:
		return fmt.Errorf("rule %q must be %q, %q or %q", d.Rule, Memoryless, Belief, Scan)
	case d.Policy != Max && d.Policy != Mean:
		return fmt.Errorf("policy %q must be %q or %q", d.Policy, Max, Mean)
	case !(math.Abs(d.PriorExponent) <= 10):
		return errors.New("prior_exponent must be from -10 to 10")
	case !(d.Cost >= 0 && d.Cost <= 100):
		return errors.New("cost must be from 0 to 100")
	case d.MaxSaccades < 0 && (d.MaxSaccades != AsNeeded || d.Rule != Scan) || d.MaxSaccades > SaccadeLimit:
		return fmt.Errorf("max_saccades must be from 0 to %d", SaccadeLimit)
	case d.Rule != Memoryless && !(e.What > 0 && e.What <= 5 && max(math.Abs(e.Where), math.Abs(e.Size), math.Abs(e.Company), math.Abs(e.Clearance)) <= 5 && math.Abs(e.Bias) <= 50):
		return errors.New("evidence: what must be above 0, each weight at most 5, and bias at most 50")
	case d.Rule != Memoryless && !(e.Accuracy > 0 && e.Accuracy <= 1 && e.Found > 0 && e.Found < 1):
		return errors.New("evidence: accuracy and found must be between 0 and 1")
	case d.Rule == Scan && !d.Scan.valid():
		return errors.New("scan: smallest must be at least 4, band from 2 to 128, pitch from twice band to 512, lead above 0 and confirm from 0 to 50")
	}
	return nil
}

// LogOdds weighs a place's clues.
func (e Evidence) LogOdds(c Clues) float64 {
	return e.What*c.What + e.Where*c.Where + e.Size*c.Size + e.Company*c.Company + e.Clearance*c.Clearance + e.Bias
}

// Threshold returns Found as odds.
func (e Evidence) Threshold() float64 { return e.Found / (1 - e.Found) }
