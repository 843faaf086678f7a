package search

import (
	"cmp"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

// Answer is what a search believes of one target, or that there is none.
type Answer struct {
	Found      bool
	Guess      string  // the best label, even when not Found
	Confidence float64 // the probability that a target with that label is there
	Presence   float64 // the probability that a target has been seen at all
	Place

	// The evidence and each label's probability, where the answer comes straight from a
	// belief. They are valid as long as the answer.
	Clues  models.Clues
	Labels []float64
}

// Place is where a target is.
type Place struct {
	Gaze camera.Gaze // its centre and scale, in the world
	Box  camera.Box  // in the pixels of the frame
	// Aspect is its width over its height. It is 0 if that is unknown, and the Box is then as narrow as a digit.
	Aspect float64
}

// In returns the place of a target with some label, with its Box in a view.
func (p Place) In(v world.View, t *models.Traits, label string) Place {
	at := v.Picture(p.Gaze)
	width, height := t.Box(slices.Index(t.Labels, label), p.Aspect)
	p.Box = camera.Box{X: at.X, Y: at.Y, Width: width * at.Scale, Height: height * at.Scale}
	if len(t.Boxes) > 0 {
		p.Aspect = width / height
	}
	return p
}

// likeliestFirst sorts answers by their confidence.
func likeliestFirst(answers []Answer) {
	slices.SortStableFunc(answers, func(a, b Answer) int { return cmp.Compare(b.Confidence, a.Confidence) })
}

// Chance returns log odds as a probability.
func Chance(logOdds float64) float64 { return chanceOf(oddsOf(logOdds)) }

func chanceOf(odds float64) float64 { return odds / (1 + odds) }

// oddsOf keeps sums of odds finite.
func oddsOf(logOdds float64) float64 { return math.Exp(min(logOdds, 300)) }

// Site is a copy of a candidate.
type Site struct {
	Gaze camera.Gaze // in the world
	models.Clues
	Labels []float64 // each label's probability, if a target is there
	Chance float64   // that one is
}

// Posterior is a copy of all that a search believes.
type Posterior struct {
	// Sites is empty under the memoryless rule, and under the belief rule with Opts.All or Opts.Find.
	Sites []Site
	// Unread is the odds of a target where the fovea has not been, and Elsewhere its probability.
	Unread, Elsewhere float64
	// Absent is the probability of no target. It is nil unless the rule assumes at most one.
	Absent *float64
}

func (c *Candidate) site(chance float64) Site {
	return Site{c.At, c.Clues, slices.Clone(c.Labels), chance}
}
