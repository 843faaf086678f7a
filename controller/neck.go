package controller

import (
	"cmp"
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

// The faults that the picture shows up.
var (
	ErrStuck    = errors.New("the head does not move the picture; check the servos' power and plugs, that nothing blocks it, and that the picture is not frozen")
	ErrFrozen   = errors.New("the camera's picture is frozen: it stays the same while the head turns; restart the camera or its stream, or if that is live, see that the head really moves")
	ErrWrongWay = errors.New("the head turns the wrong way; run controller calibrate")
)

const (
	// linger is how long the head waits where it has lost a target that was not leaving.
	linger = time.Second
	// adapts is how long a view that is too dark or too bright is given to get its exposure.
	adapts = 1200 * time.Millisecond
	// coolOff is how long a stuck head is left limp before it is tried again.
	coolOff = 5 * time.Second
)

// neck steers a rig's head: onto a target, through the unseen directions, and home to rest.
type neck struct {
	Rig
	move    func(Move) error // the only way to the head's motors
	now     time.Time        // the present frame's stamp
	bearing actuator.Bearing

	aimed   actuator.Pose
	driven  bool
	target  pursuit
	witness witness
	overlay overlayCheck
	repeats repeats
	frozen  bool // until the picture changes, and the head has cooled
	// The picture has denied a move from some pose, and a test move back is under way.
	denied  *actuator.Pose
	testing bool
	wrong   bool // the last test move went the wrong way

	exploring bool
	waitUntil time.Time // before it explores
	patrolAt  time.Time
	steered   time.Time // when the head was last sent somewhere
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

func (n *neck) smooth() bool {
	return n.Calibrated && !n.FixedEye && !n.testing && n.Head.Opts().Latency <= 300*time.Millisecond
}

// giveUp leaves the head limp for a while, and returns the reason.
func (n *neck) giveUp(f *camera.Frame, v View, why error) error {
	n.denied, n.wrong, n.testing = nil, false, false
	n.frozen, n.repeats.Thawed, n.limpUntil = errors.Is(why, ErrFrozen), false, n.now.Add(coolOff)
	return cmp.Or(n.rest(f, v), why)
}

// check returns ErrStuck, ErrFrozen or ErrWrongWay if the picture has denied a move, and
// then a test move back. A target that fills the view and moves can deny one too, so if
// the loop may be holding such a one, the test waits until the head is at a limit.
func (n *neck) check(f *camera.Frame, v View, holding bool) error {
	if n.bearing.State != actuator.Arrived {
		return nil
	}
	from, tested := n.witness.view.Pose, n.testing
	testimony := n.witness.hear(f, v)
	switch n.testing = false; {
	case tested && testimony == wrongWay && n.wrong:
		return ErrWrongWay
	case tested && testimony == wrongWay: // as is the jump of a head that has just come free
		n.denied, n.wrong = new(from), true
	case tested && testimony == stuck && n.repeats.noiseless():
		return n.giveUp(f, v, ErrFrozen)
	case tested && testimony == stuck:
		return n.giveUp(f, v, ErrStuck)
	case tested || testimony == confirmed:
		n.denied, n.wrong = nil, false
	case testimony != noEvidence:
		n.denied = new(from)
	}
	if wanted := n.target.course().Pose; n.denied == nil || holding && !n.repeats.noiseless() && n.Head.Opts().Clamp(wanted) == wanted {
		return nil
	}
	// A fifth of the view is far enough to see, and near enough to match.
	reach := actuator.Angle(0.2 * float64(min(v.Size.X, v.Size.Y)) / v.Focal * 180 / math.Pi)
	back := actuator.Range{Min: -reach, Max: reach}
	n.witness.remember(f, v)
	err := n.aim(actuator.Pose{Pan: v.Pose.Pan + back.Clamp(n.denied.Pan-v.Pose.Pan), Tilt: v.Pose.Tilt + back.Clamp(n.denied.Tilt-v.Pose.Tilt)})
	n.testing = true
	return err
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
	n.denied, n.testing, n.wrong, n.overlay.active = nil, false, false, false
	return n.aim(actuator.Pose{})
}

func (n *neck) restart(lost *actuator.Course, wait time.Duration) {
	if n.exploring, n.waitUntil = n.Explorer != nil && !n.FixedEye, n.now.Add(wait); n.exploring {
		n.Explorer.Restart(lost)
	}
	n.target.reset()
}

func (n *neck) steer(c actuator.Course) error {
	if !n.limpUntil.IsZero() {
		return nil
	}
	n.aimed, n.driven, n.steered = n.Head.Opts().Clamp(c.Pose), true, n.now
	return n.move(Move{Course: c})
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
func (n *neck) keepOn(f *camera.Frame, v View, place camera.Gaze, height float64, followed bool) error {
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
	at := v.Picture(place)
	if away, test := n.suspect(f, v, overlay{at.X, at.Y, height}, pose); test {
		return n.aim(away)
	}
	if n.driven && !n.target.moving && !wasMoving && n.Head.Opts().Clamp(pose).Distance(n.aimed) < nearEnough {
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

func (n *neck) patrolDue() bool { return !n.driven && n.Patrol > 0 && n.now.After(n.patrolAt) }

// idle reports whether the head rests, and has nowhere to go.
func (n *neck) idle() bool { return !n.driven && !n.exploring && !n.patrolDue() }

// roam goes on from a view that holds nothing, and reports whether there is more to explore.
func (n *neck) roam(f *camera.Frame, v View) (more bool, err error) {
	if n.patrolDue() {
		n.restart(nil, 0)
	}
	switch home := n.Head.Opts().Clamp(actuator.Pose{}); {
	case !n.limpUntil.IsZero() || !n.driven && !n.exploring:
		return false, nil
	case n.driven && n.now.Before(n.waitUntil):
		return n.exploring, nil
	case n.exploring && n.now.Sub(n.steered) < adapts && n.witness.dazzled(f, v):
		return true, nil
	case n.exploring:
		next, more := n.Explorer.Next(v)
		if n.exploring = more; more {
			return true, n.aim(next)
		}
		return false, n.aim(home)
	case n.aimed != home:
		return false, n.aim(home)
	case n.bearing.State == actuator.Arrived && !n.FixedEye:
		return false, n.rest(f, v)
	}
	return false, nil
}

func (n *neck) rest(f *camera.Frame, v View) error {
	n.witness.remember(f, v)
	n.patrolAt = n.now.Add(n.Patrol)
	return n.release()
}

func (n *neck) release() error {
	n.driven, n.overlay.active = false, false
	return n.move(Move{Rest: true})
}

// heed turns the head to where it has been told to look, and keeps it there a while.
func (n *neck) heed(v View, place camera.Gaze) error {
	const stays = 5 * time.Second
	n.restart(nil, stays)
	return n.face(v, place)
}
