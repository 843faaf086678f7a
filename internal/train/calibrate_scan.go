package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/controller"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
)

// painting returns one of a series of scenes.
type painting func(rng *rand.Rand, index int) scene.Scene

// examination says on which scenes a scan is calibrated.
type examination struct {
	mixed []painting // in turn, to fit the weights
	fits  int
	empty painting // to set the threshold for "found",
	// which lets this share of them through.
	falseScenes float64
	leastFound  float64 // bounds that threshold
	budget      int     // of saccades in a search
}

// sighting is a site of a scan, and its truth.
type sighting struct {
	controller.Site
	label int // -1 if it is no target
	// A scene counts once, however many targets it has: a camera is shown more cards than pages.
	weight float64
}

// calibrateScan is calibrate for the scan rule, on photographs and targets that
// were held back.
func (r *run) calibrateScan(ctx context.Context, what, where []byte, x examination) (*models.Pack, error) {
	m, samples, kinds, fits := &r.manifest, r.Experiment.Train.Samples, x.mixed, x.fits
	bar := r.meter("calibration", (fits+1)*samples)
	for round := 0; ; round++ {
		pack, err := models.New(*m, what, where)
		if err != nil {
			return nil, err
		}
		if round == fits {
			kinds = []painting{x.empty}
		}
		seen, searches := make([][]sighting, samples), make([]record, samples)
		opts := controller.Opts{Decision: m.Decision, All: true}
		opts.MaxSaccades = x.budget
		err = seekers.Each(ctx, pack, opts, samples, func(seeker *controller.Seeker, i int) error {
			s := kinds[i%len(kinds)](rand.New(rand.NewPCG(r.Experiment.Seed, streamCalibration+uint64(i))), i/len(kinds))
			frame := s.Frame()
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
			m.Decision.Evidence.Found = foundThreshold(searches, x.falseScenes, x.leastFound)
			return models.New(*m, what, where)
		}
		all := slices.Concat(seen...)
		// How many pasted targets share a scene says nothing of the world.
		pasted := len(m.Boxes) > 0
		for i := 0; pasted && i < len(all); i++ {
			all[i].Company = 0
		}
		err = errors.Join(fitSightings(&m.Decision.Evidence, all), fitLabels(m, targetsAmong(all)))
		if pasted {
			m.Decision.Evidence.Company, m.Decision.Evidence.Clearance = 0, 0
		} else if err == nil && round == fits-1 {
			err = fitCompany(&m.Decision.Evidence, all)
		}
		if err != nil {
			return nil, fmt.Errorf("calibration: %w", err)
		}
	}
}

// judge pairs sites with the truth. It leaves out those that are neither right nor wrong.
func judge(sites []controller.Site, marks []scene.Mark, targetHeight float64) (seen []sighting) {
	targets := slices.DeleteFunc(slices.Clone(marks), func(m scene.Mark) bool { return m.Label < 0 })
	weight := 1 / float64(max(len(targets), 1))
	for _, s := range sites {
		switch target, cover := nearestTarget(marks, s.Gaze, targetHeight); {
		case target == nil:
			seen = append(seen, sighting{s, -1, weight})
		case cover == 1 && target.Label != scene.Unsure:
			seen = append(seen, sighting{s, target.Label, weight})
		}
	}
	return seen
}

func targetsAmong(seen []sighting) []sighting {
	return slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool { return s.label < 0 })
}

// surprise is the loss of a logistic regression of whether a site is a target. Most of
// the scenes hold targets and most of what a camera sees does not, so each site that is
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
		return models.Evidence{What: x[0], Where: x[1], Size: x[2], Company: x[3], Clearance: x[4], Bias: x[5], Accuracy: e.Accuracy, Found: e.Found}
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
