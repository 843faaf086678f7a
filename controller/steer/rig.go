package steer

import (
	"errors"
	"time"

	"example.org/saccade/actuator"
)

// Head is the part of an actuator.Head that the loop uses.
type Head interface {
	Opts() actuator.Opts
	Pursue(actuator.Course) error
	PoseAt(time.Time) actuator.Bearing
	Fault() (fatal bool, err error)
	Rest() error
	Halt() error
}

// Rig is a camera on a head. Package calibrate measures one.
type Rig struct {
	Head Head
	// FieldOfView is in degrees across the width of the frames as they are stored.
	// Roll is the clockwise turn, in degrees, that would level the upright picture.
	FieldOfView, Roll float64
	// Calibrated lets the head pursue smoothly, if its latency is at most 0.3 s.
	// Otherwise it moves, waits and looks again.
	Calibrated bool
	// FixedEye keeps the fovea in the middle of the frame, so that every saccade
	// is a move of the head. Such a head neither explores nor rests.
	FixedEye bool
	// Explorer, if not nil, is followed when the view holds nothing: at the start,
	// after a loss and, unless Patrol is 0, after each rest of that length.
	Explorer Explorer
	Patrol   time.Duration
}

// Check reports what is wrong with a rig. One without a Head is a fixed camera.
func (r Rig) Check() error {
	switch {
	case r.Head == nil && r.FixedEye:
		return errors.New("controller: a fixed eye needs a head")
	case r.Head != nil && !(r.FieldOfView > 0 && r.FieldOfView < 180 && r.Roll > -90 && r.Roll < 90):
		return errors.New("controller: a head needs a field of view between 0 and 180 degrees, and a roll of less than 90")
	}
	return nil
}
