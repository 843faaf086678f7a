package steer

import (
	"image"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/controller/world"
)

// motion is what the picture says of a move.
type motion int

const (
	inconclusive motion = iota
	asExpected
	stuck    // an axis did not move
	wrongWay // it moved backwards, or the other axis did
)

// visible is the least shift of a sketch, in its pixels, that says anything.
const visible = 3

// motionCheck compares the head's estimated moves with the shift of the picture.
type motionCheck struct {
	// Before is a frame in which the head was at rest, and View its view, which is zero if there is none.
	Before sketch
	View   world.View
	Sag    float64 // of a limp head since then, in degrees

	Denied    *actuator.Pose // the start of a move that the picture has denied
	Testing   bool           // a move back to there is under way
	WentWrong bool           // the last such move went the wrong way
}

// has reports whether there is a frame to compare with one in some view.
func (m *motionCheck) has(v world.View) bool { return m.View.Size == v.Size }

func (m *motionCheck) remember(s *sketch, v world.View) { m.Before, m.View, m.Sag = *s, v, 0 }

// canTell reports whether the head has come far enough to be judged. Small moves add up until then.
func (m *motionCheck) canTell(v world.View) bool {
	due := dueShift(m.View, v)
	return max(math.Abs(due[0]), math.Abs(due[1])) >= visible
}

// verify judges the way that the head has come to a new frame, from which the next move then counts.
func (m *motionCheck) verify(now *sketch, v world.View) motion {
	result := judgeShift(&m.Before, now, dueShift(m.View, v))
	m.Before, m.View = *now, v
	return result
}

// judgeShift compares the shift between two sketches with the one that is due.
func judgeShift(before, now *sketch, due [2]float64) motion {
	const alike, clearly = 0.5, 0.2 // correlations
	_, toBeat := before.bestIn(now, shiftsNear(due))
	if toBeat > alike {
		return asExpected
	}
	shift, likeness := before.bestIn(now, image.Rect(-sketchSize, -sketchSize, sketchSize, sketchSize))
	// The best shift must stand out from its neighbours too: a horizon looks the same after any pan.
	for _, aside := range [4]image.Point{{visible, 0}, {-visible, 0}, {0, visible}, {0, -visible}} {
		toBeat = max(toBeat, before.likeness(now, shift.Add(aside)))
	}
	if likeness < max(alike, toBeat+clearly) {
		return inconclusive
	}
	result := inconclusive
	for axis, went := range [2]float64{float64(shift.X), float64(shift.Y)} {
		switch {
		case math.Abs(went) >= visible && (went*due[axis] < 0 || math.Abs(due[axis]) < 1):
			return wrongWay
		case math.Abs(went) <= 1 && math.Abs(due[axis]) >= visible:
			result = stuck
		}
	}
	return result
}
