package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

const (
	// Blank is What's log odds under which it sees nothing at all, so that what it
	// says of the place and size means nothing.
	Blank = -4
	// maxCorrections is how often the fovea is moved to centre one candidate.
	maxCorrections = 3
	// A look counts as centred within these: a share of the height, and octaves.
	centredWithin = 0.12
	sizedWithin   = 0.2
)

// Candidate is a place that What has looked at, with the mean of what it saw. The fovea
// is first moved until the candidate is centred, and may then take second looks at it.
type Candidate struct {
	At     camera.Gaze // in the world
	Aspect float64     // as last measured
	// Clues has What's log odds and the clearance from the looks, and Where's from whoever proposed the place.
	Clues  models.Clues
	Labels []float64 // each label's probability, if a target is there

	Centred     bool // in any look so far
	Blank       bool // in the last look
	SecondLooks int  // since it was centred

	corrections int
	weight      float64 // of all looks
	logLabels   []float64
	odds        float64 // of a target, once a rule has weighed the clues
}

// Reset begins a new candidate in the same memory, given Where's log odds for it.
func (c *Candidate) Reset(labels int, where float64) {
	if c.Labels == nil {
		c.logLabels, c.Labels = make([]float64, labels), make([]float64, labels)
	}
	clear(c.logLabels)
	*c = Candidate{Clues: models.Clues{Where: where}, logLabels: c.logLabels, Labels: c.Labels}
}

// Add takes in a look, which counts for more the better it was centred.
func (c *Candidate) Add(t *models.Traits, g *models.Glimpse, v world.View) {
	switch {
	case c.Centred:
		c.SecondLooks++
	case c.weight > 0:
		c.corrections++
	}
	at, miss := g.Target(), Misfit(t, g)
	if c.Blank = g.Presence < Blank; c.Blank {
		at, miss = g.Gaze, 1
	}
	c.Centred = c.Centred || miss <= 1 || c.corrections == maxCorrections
	c.Average(g, v.World(at), 1/(1+miss*miss*miss*miss))
}

// Average takes in a look with a given weight, and a given place in the world.
func (c *Candidate) Average(g *models.Glimpse, at camera.Gaze, weight float64) {
	c.weight += weight
	share := weight / c.weight
	c.At, c.Aspect = towards(c.At, at, share), cmp.Or(g.Aspect, c.Aspect)
	c.Clues.What += share * (g.Presence - c.Clues.What)
	c.Clues.Clearance += share * (g.Clearance - c.Clues.Clearance)
	for k, p := range g.Labels {
		c.logLabels[k] += share * (math.Log(max(p, 1e-30)) - c.logLabels[k])
		c.Labels[k] = math.Exp(c.logLabels[k])
	}
	floats.Scale(1/floats.Sum(c.Labels), c.Labels)
}

// Misfit is how far a glimpse was from centred on its target, 1 being the limit.
func Misfit(t *models.Traits, g *models.Glimpse) float64 {
	return math.Hypot(g.Offset.Length()/(centredWithin*t.TargetHeight), g.Zoom/sizedWithin)
}

// MaxSecondLooks is how many SecondLook has to offer.
const MaxSecondLooks = 4

// SecondLook returns the next of a few slightly shifted gazes, which give What other
// pixels of the same place. A target survives them; a chance likeness often does not.
func (c *Candidate) SecondLook(t *models.Traits) camera.Gaze {
	// In heights and octaves.
	shifts := [MaxSecondLooks]struct{ x, y, zoom float64 }{{0.04, -0.03, 0.2}, {-0.04, 0.03, -0.2}, {0.06, 0.05, -0.07}, {-0.06, -0.05, 0.07}}
	shift := shifts[c.SecondLooks%MaxSecondLooks]
	return c.At.Shifted(camera.Offset{X: shift.x * t.TargetHeight, Y: shift.y * t.TargetHeight}).Zoomed(shift.zoom)
}

// SizeClue is the logarithm of the candidate's share of the picture's side. The smaller a
// find, the more places there are that could have looked like it by chance. It has
// a floor, so that the small print of a large scan can still be found.
func (c *Candidate) SizeClue(t *models.Traits, v world.View) float64 {
	const least = 1.0 / 40
	height := v.Pixels(c.At.Scale) * t.TargetHeight
	return math.Log(min(max(height/math.Sqrt(float64(v.Size.X)*float64(v.Size.Y)), least), 1))
}

// doubt is the probability of being wrong about a candidate that is a target by some chance.
func (c *Candidate) doubt(chance float64) float64 {
	return chance*(1-floats.Max(c.Labels)) + min(chance, 1-chance)*floats.Max(c.Labels)
}

// answer reads a candidate that is a target by some chance. It leaves Found to the caller.
func (c *Candidate) answer(t *models.Traits, chance float64) Answer {
	label := floats.MaxIdx(c.Labels)
	return Answer{Guess: t.Labels[label], Confidence: chance * c.Labels[label], Presence: chance, Gaze: c.At, Aspect: c.Aspect, Clues: c.Clues, Labels: c.Labels}
}

// grow adds an element. One that an earlier search left keeps its slices for reuse.
func grow[T any](list []T) []T { return slices.Grow(list, 1)[:len(list)+1] }
