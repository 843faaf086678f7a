package controller

import (
	"errors"
	"fmt"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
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

// Rig is a camera on a head.
type Rig struct {
	Head Head
	// FieldOfView is in degrees across the width of the frames as they are stored.
	// Roll is the clockwise turn, in degrees, that would level the upright picture.
	FieldOfView, Roll float64
	// Calibrated lets the head pursue smoothly, which needs its latency. Otherwise
	// it moves, waits and looks again.
	Calibrated bool
	// FixedEye keeps the fovea in the middle of the frame, so that every saccade
	// is a move of the head.
	FixedEye bool
	// Explorer, if not nil, is followed when the view holds nothing: at the start,
	// after a loss and, unless Patrol is 0, after each rest of that length.
	Explorer Explorer
	Patrol   time.Duration
}

// The faults that the picture shows up.
var (
	ErrStuck    = errors.New("the head does not move the picture; check the servos' power and plugs, and that nothing blocks it")
	ErrWrongWay = errors.New("the head turns the wrong way; run controller calibrate")
)

const (
	// linger is how long the head waits where it has lost a target that was not leaving.
	linger = time.Second
	// coolOff is how long a stuck head is left limp before it is tried again.
	coolOff = 5 * time.Second
)

// neck steers a rig's head: onto a target, through the unseen directions, and home to rest.
type neck struct {
	Rig
	now     time.Time // the present frame's stamp
	bearing actuator.Bearing

	aimed   actuator.Pose
	driven  bool
	target  pursuit
	witness witness
	strikes int // moves in a row that the picture has denied

	exploring bool
	waitUntil time.Time // before it explores
	limpUntil time.Time // after it was stuck
}

// view places a frame in the world, and reports whether it is fit to be searched or,
// with a target in hand, to be followed in.
func (n *neck) view(f *camera.Frame, holding bool) (v View, usable bool) {
	// blurs is the speed against its target, in degrees a second, at which the head smears it.
	const blurs = 45
	n.now, n.bearing = f.Captured, n.Head.PoseAt(f.Captured)
	v = View{Size: f.Size(), Focal: Focal(f.Width, n.FieldOfView), Roll: n.Roll, Pose: n.bearing.Pose}
	if !n.bearing.AtRest() {
		n.target.interrupt()
	}
	switch state, smooth := n.bearing.State, holding && n.smooth(); {
	case state == actuator.Limp:
		v.Pose.Tilt -= actuator.Angle(n.witness.sag(f, v))
		return v, smooth || !n.driven
	case state == actuator.Moving && smooth:
		own, its := n.bearing.Velocity, n.target.course().Velocity
		return v, math.Hypot(float64(own[0]-its[0]), float64(own[1]-its[1])) < blurs
	default:
		return v, state == actuator.Arrived || state == actuator.Waiting && smooth
	}
}

func (n *neck) smooth() bool { return n.Calibrated && !n.FixedEye }

// check returns ErrStuck or ErrWrongWay if the picture has denied the head's moves.
// A target that fills the view and moves can do that too, so with one in hand the
// head gets the benefit of the doubt until it is at a limit.
func (n *neck) check(f *camera.Frame, v View, holding bool) error {
	if n.bearing.State != actuator.Arrived {
		return nil
	}
	testimony := n.witness.hear(f, v)
	switch testimony {
	case noEvidence:
		return nil
	case confirmed:
		n.strikes = 0
		return nil
	case stuck, wrongWay:
		n.strikes++
	}
	if wanted := n.target.course().Pose; holding && n.Head.Opts().Clamp(wanted) == wanted || !holding && n.strikes < 2 && (n.Calibrated || testimony == stuck) {
		return nil
	}
	if n.strikes = 0; testimony == wrongWay {
		return ErrWrongWay
	}
	n.limpUntil = n.now.Add(coolOff)
	return errors.Join(n.rest(f, v), ErrStuck)
}

// cooled reports, once, that a stuck head may be tried again.
func (n *neck) cooled() bool {
	if n.limpUntil.IsZero() || n.now.Before(n.limpUntil) {
		return false
	}
	n.limpUntil = time.Time{}
	return true
}

// start sends the head home, from where it will explore.
func (n *neck) start() error {
	n.restart(nil, 0)
	n.witness.forget()
	return n.aim(actuator.Pose{})
}

func (n *neck) restart(lost *actuator.Course, wait time.Duration) {
	if n.exploring, n.waitUntil = n.Explorer != nil, n.now.Add(wait); n.exploring {
		n.Explorer.Restart(lost)
	}
	n.target.reset()
}

func (n *neck) steer(c actuator.Course) error {
	if !n.limpUntil.IsZero() {
		return nil
	}
	n.aimed, n.driven = n.Head.Opts().Clamp(c.Pose), true
	return n.Head.Pursue(c)
}

func (n *neck) aim(p actuator.Pose) error { return n.steer(actuator.Course{Pose: p}) }

// face turns the head to a place in the world.
func (n *neck) face(v View, place camera.Gaze) error {
	pose, err := v.Direction(place)
	if err != nil {
		return fmt.Errorf("controller: aim: %w", err)
	}
	return n.aim(pose)
}

// keepOn turns the head after a target of some height in pixels, which the loop may
// be following. A still one that is nearly centred is left alone: chasing the last
// fraction of a degree would keep the head shaking.
func (n *neck) keepOn(v View, place camera.Gaze, height float64, followed bool) error {
	pose, err := v.Direction(place)
	if err != nil {
		return fmt.Errorf("controller: aim: %w", err)
	}
	pan, tilt := pose.Degrees()
	degrees, wasMoving := height/v.Focal*180/math.Pi, n.target.moving
	blur, nearEnough := max(0.15, 0.025*degrees), max(0.9, 0.1*degrees)
	if !followed || !n.smooth() {
		n.target.reset()
	}
	n.target.see(fix{n.now, [2]float64{pan, tilt}}, blur, n.bearing)
	if n.target.moving {
		n.witness.forget()
	} else if n.driven && !wasMoving && n.Head.Opts().Clamp(pose).Distance(n.aimed) < nearEnough {
		return nil
	}
	return n.steer(n.target.course())
}

// lose makes the head look for a target where it was heading.
func (n *neck) lose() {
	const leaving = 20 // degrees a second
	course, wait := n.target.course(), linger
	if math.Hypot(float64(course.Velocity[0]), float64(course.Velocity[1])) > leaving {
		wait = 0
	}
	n.restart(&course, wait)
}

// roam goes on from a view that holds nothing, and reports whether there is more to explore.
func (n *neck) roam(f *camera.Frame, v View) (more bool, err error) {
	if !n.driven && n.Patrol > 0 && n.Explorer != nil && n.now.After(n.waitUntil) {
		n.restart(nil, 0)
	}
	switch home := n.Head.Opts().Clamp(actuator.Pose{}); {
	case !n.limpUntil.IsZero() || !n.driven && !n.exploring:
		return false, nil
	case n.driven && n.now.Before(n.waitUntil):
		return n.exploring, nil
	case n.exploring:
		next, more := n.Explorer.Next(v)
		if n.exploring = more; more {
			return true, n.aim(next)
		}
		return false, n.aim(home)
	case n.aimed != home:
		return false, n.aim(home)
	case n.bearing.State == actuator.Arrived:
		return false, n.rest(f, v)
	}
	return false, nil
}

func (n *neck) rest(f *camera.Frame, v View) error {
	n.witness.remember(f, v)
	n.driven, n.waitUntil = false, n.now.Add(n.Patrol)
	return n.Head.Rest()
}

// goBlind releases the head, which has no picture to go by.
func (n *neck) goBlind() error {
	n.driven = false
	return n.Head.Rest()
}
