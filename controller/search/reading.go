package search

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// reading is a Candidate of the scan rule, with that rule's bookkeeping.
type reading struct {
	Candidate
	finished bool // it gets no more looks
	found    bool // it is among the finds
	sure     bool // it would be even without company
	counted  bool // as company for others
}

// nextLook returns the next gaze at the candidate, how likely it is judged right now,
// and by how much that look should improve on that.
func (r *reading) nextLook(t *models.Traits, threshold float64) (gaze camera.Gaze, now, more float64) {
	// A target that is off centre may be this much likelier than it looked.
	const offCentre = 50
	// What is in doubt is on which side of the threshold it lies.
	chance, label := chanceOf(r.odds/threshold), floats.Max(r.Labels)
	now = max(1-chance, chance*label)
	switch {
	case r.finished || r.Blank:
		return r.At, now, 0
	case !r.Centred:
		return r.At, min(now, 1-secondLook), secondLook * chanceOf(offCentre*r.odds/threshold)
	case r.SecondLooks < MaxSecondLooks:
		// Each further look shares more of its pixels with the earlier ones, so the second pair is worth an eighth of the first.
		return r.SecondLook(t), now, secondLook * r.doubt(chance) / float64(int(1)<<(r.SecondLooks/2*3))
	}
	return r.At, now, 0
}

// covers reports whether a look at a gaze would only read the candidate again.
func (r *reading) covers(t *models.Traits, g camera.Gaze) bool {
	reach, ratio := 0.28*t.TargetHeight*r.At.Scale, 1.4
	if r.Blank { // it says less about its surroundings than a target does
		reach, ratio = 0.15*t.TargetHeight*r.At.Scale, 1.25
	}
	dx, dy := g.X-r.At.X, g.Y-r.At.Y
	return dx*dx+dy*dy < reach*reach && r.Centred && g.Scale < ratio*r.At.Scale && r.At.Scale < ratio*g.Scale
}

// box returns the candidate's width and height in retina pixels, by its likeliest label.
func (r *reading) box(t *models.Traits) (width, height float64) {
	if len(t.Boxes) == 0 {
		return t.Box(0, r.Aspect) // spares a page of digits many a look through their labels
	}
	return t.Box(floats.MaxIdx(r.Labels), r.Aspect)
}

// holds reports whether a place lies in the candidate's box. A narrow box reaches further,
// as places are no surer across it than along it, but not as far as a neighbour's centre.
func (r *reading) holds(t *models.Traits, place camera.Gaze) bool {
	widened := func(side float64) float64 { return max(side, min(1.6*side, 0.6*t.TargetHeight)) }
	width, height := r.box(t)
	return within(place, r.At, widened(width), widened(height))
}

// within reports whether a place lies in a target's box, given in retina pixels.
func within(place, target camera.Gaze, width, height float64) bool {
	return math.Abs(place.X-target.X) < 0.5*width*target.Scale && math.Abs(place.Y-target.Y) < 0.55*height*target.Scale
}

// plenty is as much company as counts.
const plenty = 12

// company counts sure targets by size, in half octaves. Where there are some of
// one size, as on a page, there are likely more.
type company [64]int

func (c *company) bin(scale float64) int {
	return min(max(int(math.Round(2*math.Log2(scale)))+8, 1), len(c)-2)
}

// add counts a target, and reports whether that can have changed a clue.
func (c *company) add(scale float64) bool {
	c[c.bin(scale)]++
	return c[c.bin(scale)] <= plenty+1
}

// clue returns models.Clues.Company for a candidate, which may itself have been counted.
func (c *company) clue(scale float64, counted bool) float64 {
	i := c.bin(scale)
	others := c[i-1] + c[i] + c[i+1]
	if counted {
		others--
	}
	return math.Log(float64(1 + min(others, plenty)))
}
