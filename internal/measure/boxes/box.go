// Package boxes checks ways of finding targets against boxes that somebody has
// drawn on pictures or on frames of a video.
package boxes

import (
	"cmp"
	"math"
	"slices"
)

// Unsure is the label of a box that it is no fault to find or to miss.
const Unsure = "?"

// Box is a label and a rectangle, by its top left corner, in pixels.
type Box struct {
	Label               string
	X, Y, Width, Height float64
}

// Around returns the box with a given centre.
func Around(label string, x, y, width, height float64) Box {
	return Box{label, x - width/2, y - height/2, width, height}
}

func (b Box) centre() (x, y float64) { return b.X + b.Width/2, b.Y + b.Height/2 }

// Find is where a method sees a target, and how strongly, on a scale of its own.
type Find struct {
	Box
	Score float64
}

// StrongestFirst orders finds.
func StrongestFirst(a, b Find) int { return cmp.Compare(b.Score, a.Score) }

// verdict is a find that counts, for its method or against it.
type verdict struct {
	Find
	right bool
}

// judge gives each box to the strongest find that fits it, so the verdicts on the
// finds above any threshold do not depend on those below.
func judge(truth []Box, finds []Find) (verdicts []verdict) {
	const heightFactor = 1.5
	free := slices.Clone(truth)
	claim := func(f Find, fits func(Box) bool) bool {
		best, least := -1, math.Inf(1)
		x, y := f.centre()
		for i, b := range free {
			bx, by := b.centre()
			if d := math.Hypot(x-bx, y-by); d < least && fits(b) && math.Abs(x-bx) <= b.Width/2 && math.Abs(y-by) <= b.Height/2 {
				best, least = i, d
			}
		}
		if best >= 0 {
			free = slices.Delete(free, best, best+1)
		}
		return best >= 0
	}
	for _, f := range slices.SortedStableFunc(slices.Values(finds), StrongestFirst) {
		right := claim(f, func(b Box) bool {
			return b.Label == f.Label && f.Height <= heightFactor*b.Height && b.Height <= heightFactor*f.Height
		})
		if right || !claim(f, func(b Box) bool { return b.Label == Unsure }) {
			verdicts = append(verdicts, verdict{f, right})
		}
	}
	return verdicts
}

// count returns how many finds that reach a threshold are right, and how many false.
func count(verdicts []verdict, threshold float64) (right, wrong int) {
	for _, v := range verdicts {
		if v.Score >= threshold && v.right {
			right++
		} else if v.Score >= threshold {
			wrong++
		}
	}
	return right, wrong
}

// forgiven is how many false finds a threshold chosen in hindsight may let through.
const forgiven = 2

// hindsight returns the highest of the thresholds that give the most right finds
// with no more false ones than are forgiven. It is infinite if none gives any.
func hindsight(verdicts []verdict) float64 {
	best := math.Inf(1)
	for _, v := range verdicts {
		if v.right && v.Score < best {
			if _, wrong := count(verdicts, v.Score); wrong <= forgiven {
				best = v.Score
			}
		}
	}
	return best
}
