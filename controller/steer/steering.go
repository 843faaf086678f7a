// Package steer decides where a head goes: after a target, through the directions
// that it has not seen, and home to rest.
//
// Most heads report nothing, so the package also checks the head against the picture:
// for one that is stuck or miswired (motion.go), for a frozen camera (frozen.go), and
// for a target that is only drawn on the picture, such as a clock (overlay.go).
// It reads no clock and drives no device: each order goes to an [Output], for the loop to carry out.
package steer

import (
	"errors"
	"fmt"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/track"
	"example.org/saccade/controller/world"
)

// Output takes the orders for a head.
type Output interface {
	Pursue(actuator.Course)
	Rest()
}

// State is all that steering carries from one frame to the next.
type State struct {
	Started bool          // the head has been sent home, since the loop last began afresh
	Driven  bool          // else it rests
	Aimed   actuator.Pose // where it was last sent
	AimedAt time.Time
	Now     time.Time // the present frame's stamp
	// LimpUntil, unless zero, is when a head that was given up may be tried again.
	LimpUntil time.Time

	Pursuit     track.Pursuit
	Exploration exploration

	Motion       motionCheck
	Freeze       freezeCheck
	OverlayCheck overlayCheck
	Overlays     Overlays // that have been learnt
	LastPixels   []byte   // a sketch's worth, of the last frame that was given to Change
}

// Steering steers one rig. Give it each frame by Locate, and then by Live and Verify.
type Steering struct {
	*State
	rig      Rig
	head     actuator.Opts
	out      Output
	bearing  actuator.Bearing // at the present frame
	sketcher sketcher
}

// New returns the steering of a rig that passes Check.
func New(rig Rig, out Output) *Steering {
	state := &State{Exploration: exploration{Explorer: rig.Explorer}}
	return &Steering{State: state, rig: rig, head: rig.Head.Opts(), out: out}
}

// Locate places a frame in the world, by the head's estimate for its time. It reports
// whether the frame is sharp enough to be searched or, if a target is being followed, for that.
func (s *Steering) Locate(f *camera.Frame, b actuator.Bearing, following bool) (v world.View, sharp bool) {
	// smears is the speed against its target, in degrees a second, at which the head blurs it.
	const smears = 45
	s.Now, s.bearing = f.Captured, b
	v = world.View{Size: f.Size(), Focal: world.Focal(f.Width, s.rig.FieldOfView), Roll: s.rig.Roll, Pose: b.Pose}
	if !b.AtRest() {
		s.Pursuit.Interrupt()
	}
	switch smooth := following && s.smooth(); {
	case b.State == actuator.Limp:
		v.Pose.Tilt -= actuator.Angle(s.sag(f, v))
		return v, smooth || !s.Driven
	case b.State == actuator.Moving && smooth:
		own, target := b.Velocity, s.Pursuit.Course().Velocity
		return v, math.Hypot(float64(own[0]-target[0]), float64(own[1]-target[1])) < smears
	default:
		return v, b.State == actuator.Arrived || b.State == actuator.Waiting && smooth
	}
}

// smooth reports whether the head may pursue while it looks, rather than move, wait and look again.
func (s *Steering) smooth() bool {
	return s.rig.Calibrated && !s.rig.FixedEye && !s.Motion.Testing && s.head.Latency <= 300*time.Millisecond
}

// Start sends the head home, from where it will explore.
func (s *Steering) Start() {
	s.Started = true
	s.explore(nil, 0)
	s.Motion = motionCheck{}
	s.OverlayCheck.Active = false
	s.aim(actuator.Pose{})
}

// Face turns the head to a place in the world.
func (s *Steering) Face(v world.View, place camera.Gaze) error {
	pose, err := direction(v, place)
	if err == nil {
		s.aim(pose)
	}
	return err
}

// Centre turns the head after a target that is so many degrees high. Only one that is
// followed from frame to frame can be pursued smoothly.
func (s *Steering) Centre(f *camera.Frame, v world.View, place camera.Gaze, height float64, followed bool) error {
	pose, err := direction(v, place)
	if err != nil {
		return err
	}
	// In degrees. A larger target is placed more roughly.
	noise, nearEnough := max(0.15, 0.025*height), max(0.9, 0.1*height)
	wasMoving := s.Pursuit.Moving
	if !followed || !s.smooth() {
		s.Pursuit.Reset()
	}
	s.Pursuit.See(s.Now, pose, noise, s.bearing)
	at := v.Picture(place)
	if away, test := s.suspectOverlay(f, v, overlay{at.X, at.Y, v.Pixels(height)}, pose); test {
		s.aim(away)
		return nil
	}
	// Chasing the last fraction of a degree after a still target would keep the head shaking.
	if !s.Driven || s.Pursuit.Moving || wasMoving || s.head.Clamp(pose).Distance(s.Aimed) >= nearEnough {
		s.pursue(s.Pursuit.Course())
	}
	return nil
}

func direction(v world.View, place camera.Gaze) (actuator.Pose, error) {
	pose, err := v.Direction(place)
	if err != nil {
		return pose, fmt.Errorf("controller: aim: %w", err)
	}
	return pose, nil
}

func (s *Steering) aim(p actuator.Pose) { s.pursue(actuator.Course{Pose: p}) }

// pursue is the only way in which the motors are driven.
func (s *Steering) pursue(c actuator.Course) {
	if s.LimpUntil.IsZero() {
		s.Aimed, s.Driven, s.AimedAt = s.head.Clamp(c.Pose), true, s.Now
		s.out.Pursue(c)
	}
}

// Release stops driving the motors.
func (s *Steering) Release() {
	s.Driven, s.OverlayCheck.Active = false, false
	s.out.Rest()
}

// rest releases the motors, and keeps the frame to tell by how much the head then sags.
func (s *Steering) rest(f *camera.Frame, v world.View) {
	s.Motion.remember(s.scenery(f, v), v)
	s.Exploration.PatrolAt = s.Now.Add(s.rig.Patrol)
	s.Release()
}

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
