package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/progress"
	"example.org/saccade/internal/scene"
	"example.org/saccade/internal/seek"
	"example.org/saccade/models"
)

// falseScenes is the share of photographs with no digit that the threshold for
// "found" lets through.
const falseScenes = 0.03

// leastFound bounds that threshold. It is under a half because the odds are fitted
// for a world with far fewer digits than the scenes have.
const leastFound = 0.1

// sighting is a site of a scan, and its truth.
type sighting struct {
	controller.Site
	label int // -1 if it is no digit
	// A scene counts once, however many digits it has: a camera is shown more cards than pages.
	weight float64
}

// calibrateScan is calibrate for the scan rule, on photographs and digits that
// were held back.
func (r *run) calibrateScan(ctx context.Context, corpus *scene.Corpus, soFar func() (*models.Pack, error)) (*models.Pack, error) {
	const fits = 2
	m, samples := &r.manifest, r.Experiment.Train.Samples
	kinds := []func(*rand.Rand, int) scene.Scene{
		corpus.Card, corpus.Empty, corpus.Card, corpus.Monitor,
		func(rng *rand.Rand, _ int) scene.Scene { return corpus.Practice(rng, false) },
	}
	bar := progress.New(r.Progress, "calibration", (fits+1)*samples)
	for round := 0; ; round++ {
		pack, err := soFar()
		if err != nil {
			return nil, err
		}
		if round == fits {
			kinds = kinds[1:2]
		}
		seen, searches := make([][]sighting, samples), make([]record, samples)
		opts := controller.Opts{Decision: m.Decision, All: true}
		err = seek.Each(ctx, pack, opts, samples, func(seeker *controller.Seeker, i int) error {
			s := kinds[i%len(kinds)](rand.New(rand.NewPCG(r.Experiment.Seed, streamCalibration+uint64(i))), i/len(kinds))
			frame := camera.FromGray(s.Picture)
			result, err := seeker.Picture(&frame)
			if err == nil {
				sites, _ := seeker.Search().Belief()
				seen[i], searches[i].presence = judge(sites, s.Marks, m.TargetHeight), result.Answers[0].Presence
			}
			_ = bar.Add(1)
			return err
		})
		if err != nil {
			return nil, err
		}
		if round == fits {
			m.Decision.Evidence.Found = foundThreshold(searches, falseScenes, leastFound)
			return soFar()
		}
		all := slices.Concat(seen...)
		err = errors.Join(fitSightings(&m.Decision.Evidence, all), fitLabels(m, digitsAmong(all)))
		if err == nil && round == fits-1 {
			err = fitCompany(&m.Decision.Evidence, all)
		}
		if err != nil {
			return nil, fmt.Errorf("calibration: %w", err)
		}
	}
}

// judge pairs sites with the truth. It leaves out those that are neither right nor wrong.
func judge(sites []controller.Site, marks []scene.Mark, targetHeight float64) (seen []sighting) {
	digits := slices.DeleteFunc(slices.Clone(marks), func(m scene.Mark) bool { return m.Label < 0 })
	weight := 1 / float64(max(len(digits), 1))
	for _, s := range sites {
		switch digit, cover := nearestDigit(marks, s.Gaze, targetHeight); {
		case digit == nil:
			seen = append(seen, sighting{s, -1, weight})
		case cover == 1 && digit.Label != scene.Unsure:
			seen = append(seen, sighting{s, digit.Label, weight})
		}
	}
	return seen
}

func digitsAmong(seen []sighting) []sighting {
	return slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool { return s.label < 0 })
}

// surprise is the loss of a logistic regression of whether a site is a digit. Most of
// the scenes hold digits and most of what a camera sees does not, so each site that is
// none counts several times.
func (s sighting) surprise(e models.Evidence) float64 {
	const blankWeight = 10
	if s.label < 0 {
		return -blankWeight * math.Log(1/(1+math.Exp(e.LogOdds(s.Clues)))+1e-4)
	}
	return -math.Log(1/(1+math.Exp(-e.LogOdds(s.Clues))) + 1e-4)
}

func fitSightings(e *models.Evidence, seen []sighting) error {
	with := func(x []float64) models.Evidence {
		return models.Evidence{Clues: models.Clues{What: x[0], Where: x[1], Size: x[2], Company: x[3], Clearance: x[4]}, Bias: x[5], Accuracy: e.Accuracy, Found: e.Found}
	}
	x, err := minimise([]float64{e.What, e.Where, e.Size, e.Company, e.Clearance, e.Bias}, func(x []float64) {
		x[0], x[1], x[2] = min(max(x[0], 0.05), 3), min(max(x[1], 0), 3), min(max(x[2], 0), 2)
		x[3], x[4], x[5] = min(max(x[3], 0), 2), min(max(x[4], 0), 3), min(max(x[5], -20), 20)
	}, func(x []float64) (loss float64) {
		for _, s := range seen {
			loss += s.weight * s.surprise(with(x))
		}
		return loss
	})
	if err == nil {
		*e = with(x)
	}
	return err
}

// fitCompany fits that weight again with every site counting alike. It matters only
// on pages, which have little say when each scene counts once.
func fitCompany(e *models.Evidence, seen []sighting) error {
	x, err := minimise([]float64{e.Company}, func(x []float64) { x[0] = min(max(x[0], 0), 2) }, func(x []float64) (loss float64) {
		evidence := *e
		evidence.Company = x[0]
		for _, s := range seen {
			loss += s.surprise(evidence)
		}
		return loss
	})
	if err == nil {
		e.Company = x[0]
	}
	return err
}
