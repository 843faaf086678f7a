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

// sceneFunc returns one of a series of scenes.
type sceneFunc func(rng *rand.Rand, index int) scene.Scene

// scanCalibration says on which scenes a scan is calibrated.
type scanCalibration struct {
	mixed []sceneFunc // in turn, to fit the weights
	fits  int
	empty sceneFunc // to set the threshold for "found",
	// which lets this share of them through.
	falseScenes float64
	leastFound  float64 // bounds that threshold
	budget      int     // of saccades in a search
}

// labelledSite is a site of a scan, and its truth.
type labelledSite struct {
	controller.Site
	label int // -1 if it is no target
	// A scene counts once, however many targets it has: a camera is shown more cards than pages.
	weight float64
}

// calibrateScan is calibrate for the scan rule, on photographs and targets that
// were held back.
func (r *run) calibrateScan(ctx context.Context, what, where []byte, x scanCalibration) (*models.Pack, error) {
	m, samples, kinds, fits := &r.manifest, r.Experiment.Train.Samples, x.mixed, x.fits
	bar := r.meter("calibration", (fits+1)*samples)
	for round := 0; ; round++ {
		pack, err := models.New(*m, what, where)
		if err != nil {
			return nil, err
		}
		if round == fits {
			kinds = []sceneFunc{x.empty}
		}
		seen, searches := make([][]labelledSite, samples), make([]searchResult, samples)
		opts := controller.Opts{Decision: m.Decision, All: true}
		opts.MaxSaccades = x.budget
		err = seekers.Each(ctx, pack, opts, samples, func(seeker *controller.Seeker, i int) error {
			s := kinds[i%len(kinds)](rand.New(rand.NewPCG(r.Experiment.Seed, streamCalibration+uint64(i))), i/len(kinds))
			result, err := seeker.Picture(new(s.Frame()))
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
		err = errors.Join(fitSites(&m.Decision.Evidence, all), fitLabels(m, targetsAmong(all)))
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
func judge(sites []controller.Site, marks []scene.Mark, targetHeight float64) (seen []labelledSite) {
	targets := slices.DeleteFunc(slices.Clone(marks), func(m scene.Mark) bool { return m.Label < 0 })
	weight := 1 / float64(max(len(targets), 1))
	for _, s := range sites {
		switch target, cover := nearestTarget(marks, s.Gaze, targetHeight); {
		case target == nil:
			seen = append(seen, labelledSite{s, -1, weight})
		case cover == 1 && target.Label != scene.Unsure:
			seen = append(seen, labelledSite{s, target.Label, weight})
		}
	}
	return seen
}

func targetsAmong(seen []labelledSite) []labelledSite {
	return slices.DeleteFunc(slices.Clone(seen), func(s labelledSite) bool { return s.label < 0 })
}

// logLoss is the loss of a logistic regression of whether a site is a target. Most of
// the scenes hold targets and most of what a camera sees does not, so each site that is
// none counts several times.
func (s labelledSite) logLoss(e models.Evidence) float64 {
	const blankWeight = 10
	if s.label < 0 {
		return -blankWeight * math.Log(1/(1+math.Exp(e.LogOdds(s.Clues)))+1e-4)
	}
	return -math.Log(1/(1+math.Exp(-e.LogOdds(s.Clues))) + 1e-4)
}

func fitSites(e *models.Evidence, seen []labelledSite) error {
	weights := []bounded{{&e.What, 0.05, 3}, {&e.Where, 0, 3}, {&e.Size, 0, 2}, {&e.Company, 0, 2}, {&e.Clearance, 0, 3}, {&e.Bias, -20, 20}}
	return minimise(weights, func() (loss float64) {
		for _, s := range seen {
			loss += s.weight * s.logLoss(*e)
		}
		return loss
	})
}

// fitCompany fits that weight again with every site counting alike. It matters only
// on pages, which have little say when each scene counts once.
func fitCompany(e *models.Evidence, seen []labelledSite) error {
	return minimise([]bounded{{&e.Company, 0, 2}}, func() (loss float64) {
		for _, s := range seen {
			loss += s.logLoss(*e)
		}
		return loss
	})
}
