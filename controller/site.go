package controller

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// site is a place that What has read.
type site struct {
	at camera.Gaze
	// Means over its looks, weighted by how well each was centred.
	weight, presence, clearance float64
	logLabels                   []float64

	where  float64 // Where's log odds for it
	odds   float64
	labels []float64
}

// grow adds an element. One that an earlier search left keeps its slices for reuse.
func grow[T any](list []T) []T { return slices.Grow(list, 1)[:len(list)+1] }

func (s *site) start(labels int) {
	if s.labels == nil {
		s.logLabels, s.labels = make([]float64, labels), make([]float64, labels)
	}
	clear(s.logLabels)
	*s = site{logLabels: s.logLabels, labels: s.labels}
}

// add averages in a look that places the target at a point of the world.
func (s *site) add(g *models.Glimpse, at camera.Gaze, weight float64) {
	s.weight += weight
	share := weight / s.weight
	s.at, s.presence = towards(s.at, at, share), s.presence+share*(g.Presence-s.presence)
	s.clearance += share * (g.Clearance - s.clearance)
	for k, p := range g.Labels {
		s.logLabels[k] += share * (math.Log(max(p, 1e-30)) - s.logLabels[k])
		s.labels[k] = math.Exp(s.logLabels[k])
	}
	floats.Scale(1/floats.Sum(s.labels), s.labels)
}

// doubt is the probability of being wrong about a site that holds a target by some chance.
func (s *site) doubt(chance float64) float64 {
	return chance*(1-floats.Max(s.labels)) + min(chance, 1-chance)*floats.Max(s.labels)
}

// answer reads a site that holds a target by some chance. It leaves Found to the caller.
func (s *site) answer(m *models.Manifest, chance float64) Answer {
	label := floats.MaxIdx(s.labels)
	return Answer{Guess: m.Labels[label], Confidence: chance * s.labels[label], Presence: chance, Gaze: s.at, what: s.presence, where: s.where, labels: s.labels}
}

func chanceOf(odds float64) float64 { return odds / (1 + odds) }

// oddsOf keeps sums of odds finite.
func oddsOf(logOdds float64) float64 { return math.Exp(min(logOdds, 300)) }

// likeliestFirst sorts the answers from some index on.
func likeliestFirst(answers []Answer, from int) []Answer {
	slices.SortStableFunc(answers[from:], func(a, b Answer) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return answers
}

// Site is a place that the fovea has read, with the evidence for a target there.
type Site struct {
	Gaze camera.Gaze // in the world
	models.Clues
	Labels []float64 // each label's probability, if a target is there
}

// Belief returns a copy of what the search believes: the sites, and the odds of a
// target being anywhere else. There are no sites under the memoryless rule, nor
// under the belief rule with Opts.All or Opts.Find.
func (s *Search) Belief() (sites []Site, elsewhere float64) {
	switch b := s.mind.(type) {
	case *single:
		for _, c := range b.sites {
			sites = append(sites, Site{c.at, models.Clues{What: c.presence, Where: c.where}, slices.Clone(c.labels)})
		}
		return sites, b.unreadOdds()
	case *scan:
		for _, c := range b.spots {
			sites = append(sites, Site{c.at, c.clues, slices.Clone(c.labels)})
		}
		return sites, max(b.unknown, 0)
	}
	return nil, 0
}
