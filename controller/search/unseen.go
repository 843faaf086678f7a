package search

import (
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

// unseen is the part of a picture that no survey has reached. Where has said nothing
// of it, so it keeps its share of the prior odds.
type unseen struct {
	scale   float64 // of every gaze
	reach   float64 // of a survey, in the world
	patches []patch
}

// patch is a square of the picture, by its middle in the world.
type patch struct {
	x, y, odds float64
	asked      bool // a saccade has been sent to see it
}

func (u *unseen) begin(t *models.Traits, v world.View, scale float64) {
	// Where has learnt from targets within reach of the middle. One in a corner is
	// much less likely, but still worth a look before saying that there is none.
	const perReach, cornerWeight = 4, 0.005
	u.scale, u.reach, u.patches = scale, 0.9*t.Motor.Outer*scale, u.patches[:0]
	// These count from the middle, and leave room for a whole fovea.
	half := func(side int) float64 { return max(float64(side)/2-(float64(t.FoveaSize)/2+1)*v.Pixels(scale), 0) }
	right, bottom, sum := half(v.Size.X), half(v.Size.Y), 0.0
	reach := v.Pixels(u.reach)
	columns, rows := math.Ceil(perReach*right/reach), math.Ceil(perReach*bottom/reach)
	for row := -rows; row <= rows; row++ {
		for column := -columns; column <= columns; column++ {
			x, y, weight := right*column/max(columns, 1), bottom*row/max(rows, 1), 1.0
			// A long picture has a line for a middle.
			across, down := max(math.Abs(x)-max(right-bottom, 0), 0), max(math.Abs(y)-max(bottom-right, 0), 0)
			if across*across+down*down > reach*reach {
				weight = cornerWeight
			}
			at := v.World(camera.Gaze{X: float64(v.Size.X)/2 + x, Y: float64(v.Size.Y)/2 + y})
			u.patches, sum = append(u.patches, patch{x: at.X, y: at.Y, odds: weight}), sum+weight
		}
	}
	for i := range u.patches {
		u.patches[i].odds *= priorOdds / sum
	}
}

func (u *unseen) reaches(from camera.Gaze, p patch) bool {
	dx, dy := p.x-from.X, p.y-from.Y
	return dx*dx+dy*dy <= u.reach*u.reach
}

// survey drops what a survey from a gaze has reached.
func (u *unseen) survey(gaze camera.Gaze) {
	u.patches = slices.DeleteFunc(u.patches, func(p patch) bool { return u.reaches(gaze, p) })
}

// commit notes a saccade. What the gaze cannot get to keeps its odds, but is not asked for again.
func (u *unseen) commit(to camera.Gaze) {
	for i, p := range u.patches {
		u.patches[i].asked = p.asked || u.reaches(to, p)
	}
}

func (u *unseen) odds() (sum float64) {
	for _, p := range u.patches {
		sum += p.odds
	}
	return sum
}

// next returns a gaze from which to see the likeliest patch and those round it, and their odds.
func (u *unseen) next() (gaze camera.Gaze, odds float64) {
	var best patch
	for _, p := range u.patches {
		if !p.asked && p.odds > best.odds {
			best = p
		}
	}
	centre := camera.Gaze{X: best.x, Y: best.y}
	gaze.Scale = u.scale
	for _, p := range u.patches {
		if !p.asked && u.reaches(centre, p) {
			odds += p.odds
			gaze.X, gaze.Y = gaze.X+(p.x-gaze.X)*p.odds/odds, gaze.Y+(p.y-gaze.Y)*p.odds/odds
		}
	}
	return gaze, odds
}
