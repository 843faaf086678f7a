package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
)

// falseFinds is the share of empty displays, in the harder of sharp and through a
// lens, that the threshold for "found" lets through.
const falseFinds = 0.004

// searchResult is how one search on held-back digits ended.
type searchResult struct {
	sites     []controller.Site
	elsewhere float64
	presence  float64
	lens      bool
	label     int // -1 in an empty display
	at        int // the site that is on the digit, or -1
}

// calibrate fits the weights of the evidence and What's temperature to searches
// on held-back digits, and then sets the threshold for "found". Each fit changes
// where the searches go, so it is repeated.
func (r *run) calibrate(ctx context.Context, what, where []byte) (*models.Pack, error) {
	const fits = 2
	m, samples := &r.manifest, r.Experiment.Train.Samples
	bar := progress.New(r.Progress, "calibration", (fits+1)*samples)
	for round := 0; ; round++ {
		pack, err := models.New(*m, what, where)
		if err != nil {
			return nil, err
		}
		records, err := r.searchHeldBack(ctx, pack, round == fits, bar)
		if err != nil {
			return nil, err
		}
		if round == fits {
			m.Decision.Evidence.Found = foundThreshold(records, falseFinds, 0.5)
			return models.New(*m, what, where)
		}
		var digits []labelledSite
		for _, r := range records {
			if r.at >= 0 {
				digits = append(digits, labelledSite{Site: r.sites[r.at], label: r.label})
			}
		}
		if err := errors.Join(fitEvidence(&m.Decision.Evidence, records), fitLabels(m, digits)); err != nil {
			return nil, fmt.Errorf("calibration: %w", err)
		}
	}
}

func (r *run) searchHeldBack(ctx context.Context, pack *models.Pack, empty bool, bar progress.Bar) ([]searchResult, error) {
	e := r.Experiment
	_, digits := HeldBack(r.Digits)
	// The belief is calibrated even if the pack is to run under another rule.
	opts := controller.Opts{Decision: pack.Manifest().Decision}
	opts.Rule, opts.Policy, opts.Forced = models.Belief, models.Max, false
	records := make([]searchResult, e.Train.Samples)
	generators := sync.Pool{New: func() any { return display.NewGenerator(digits, e.Clutter) }}
	return records, seekers.Each(ctx, pack, opts, len(records), func(seeker *controller.Seeker, i int) error {
		generator := generators.Get().(*display.Generator)
		defer generators.Put(generator)
		// Faint digits, since those are the ones whose probabilities are in doubt.
		c := display.Condition{
			Contrast: []float64{0.3, 0.3, 0.4, 0.5, 0.7}[i/2%5], Eccentricity: display.Varied,
			Absent: emptyShare, Lens: i%2 == 0 && e.Train.LensShare > 0,
		}
		if empty {
			c.Absent = 1
		}
		trial := generator.Trial(e.Seed+streamCalibration, i, c)
		frame := camera.FromGray(trial.Picture)
		result, err := seeker.Picture(&frame)
		if err != nil {
			return err
		}
		records[i] = newSearchResult(seeker.Search(), trial)
		records[i].presence, records[i].lens = result.Answers[0].Presence, c.Lens
		_ = bar.Add(1)
		return nil
	})
}

func newSearchResult(search *controller.Search, trial display.Trial) searchResult {
	r := searchResult{label: -1, at: -1}
	r.sites, r.elsewhere = search.Belief()
	for _, t := range trial.Targets {
		r.label = t.Label
		within := 7.0
		for i, s := range r.sites {
			if d := gazeAt(t.Centre).To(s.Gaze).Length(); d < within {
				r.at, within = i, d
			}
		}
	}
	return r
}

// bounded is a number to fit, and its range.
type bounded struct {
	value     *float64
	low, high float64
}

// minimise sets a few numbers, to three decimals, so that a loss which reads them is least.
func minimise(numbers []bounded, loss func() float64) error {
	set := func(x []float64) (inside []float64) {
		for i, n := range numbers {
			*n.value = min(max(x[i], n.low), n.high)
			inside = append(inside, *n.value)
		}
		return inside
	}
	var start []float64
	for _, n := range numbers {
		start = append(start, *n.value)
	}
	result, err := optimize.Minimize(optimize.Problem{Func: func(x []float64) float64 {
		inside := set(x)
		return loss() + floats.Distance(x, inside, 2)
	}}, start, &optimize.Settings{FuncEvaluations: 400}, &optimize.NelderMead{SimplexSize: 0.3})
	if err != nil {
		return err
	}
	for i, v := range result.X {
		result.X[i] = events.Round(v, 3)
	}
	set(result.X)
	return nil
}

// fitEvidence maximises the probability that the final beliefs give to the truth.
func fitEvidence(e *models.Evidence, records []searchResult) error {
	return minimise([]bounded{{&e.What, 0.05, 3}, {&e.Where, 0, 3}, {&e.Bias, -20, 20}}, func() (loss float64) {
		for _, r := range records {
			total, truth := 1+r.elsewhere, 1.0
			if r.label >= 0 {
				truth = r.elsewhere
			}
			for i, s := range r.sites {
				odds := math.Exp(min(e.LogOdds(s.Clues), 300))
				if total += odds; i == r.at {
					truth = odds
				}
			}
			loss -= math.Log(truth/total + 1e-4) // the floor keeps one blunder from deciding the fit
		}
		return loss
	})
}

// fitLabels sets What's temperature and accuracy from the sites that are on a digit.
func fitLabels(m *models.Manifest, digits []labelledSite) error {
	var accuracy score.Rate
	for _, r := range digits {
		accuracy.Add(floats.MaxIdx(r.Labels) == r.label)
	}
	m.Decision.Evidence.Accuracy = max(events.Round(accuracy.Share(), 3), chance)
	searchedAt := m.What.Temperature
	return minimise([]bounded{{&m.What.Temperature, 0.2, 5}}, func() (loss float64) {
		power := searchedAt / m.What.Temperature
		for _, r := range digits {
			sum := 0.0
			for _, p := range r.Labels {
				sum += math.Pow(p, power)
			}
			loss -= math.Log(math.Pow(r.Labels[r.label], power)/sum + 1e-9)
		}
		return loss
	})
}

// foundThreshold returns the presence that a share of empty pictures exceed. It is
// never below least.
func foundThreshold(empty []searchResult, share, least float64) float64 {
	threshold, presences := least, map[bool][]float64{}
	for _, r := range empty {
		presences[r.lens] = append(presences[r.lens], r.presence)
	}
	for _, p := range presences {
		slices.Sort(p)
		threshold = max(threshold, p[int(float64(len(p))*(1-share))])
	}
	return min(events.Round(threshold, 3), 0.999)
}
