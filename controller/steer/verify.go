package steer

import (
	"errors"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
)

// What the picture can show up.
var (
	ErrStuck    = errors.New("the head does not move the picture; check the servos' power and plugs, that nothing blocks it, and that the picture is not frozen")
	ErrFrozen   = errors.New("the camera's picture is frozen: it stays the same while the head turns; restart the camera or its stream, or if that is live, see that the head really moves")
	ErrWrongWay = errors.New("the head turns the wrong way; run controller calibrate")
	// ErrOverlay is no fault: the target has been added to the Overlays, and should be dropped.
	ErrOverlay = errors.New("the target is drawn on the picture")
)

// Verify checks the head's moves against a frame, and reports whether it is safe to steer
// by that. With ErrStuck and ErrFrozen the head has been left limp, until it has Cooled.
func (s *Steering) Verify(f *camera.Frame, v world.View, following bool) (trusted bool, err error) {
	switch s.checkOverlay(f, v) {
	case stayedSoFar: // to steer by this frame would be to chase the target to a limit
		return false, nil
	case stayedAlone:
		return false, ErrOverlay
	case stayedWithAll:
		following = false // the target is no excuse for a picture that has not moved
	case moved:
	}
	if s.bearing.State == actuator.Arrived {
		err = s.checkMotion(f, v, following)
	}
	return !s.Motion.Testing && !s.Freeze.Frozen, err
}

// checkMotion gives the head up if the picture has denied a move, and then a test move back.
func (s *Steering) checkMotion(f *camera.Frame, v world.View, following bool) error {
	m := &s.Motion
	from, tested, result := m.View.Pose, m.Testing, inconclusive
	if !m.has(v) {
		m.remember(s.scenery(f, v), v)
	} else if m.canTell(v) {
		result = m.verify(s.scenery(f, v), v)
	}
	m.Testing = false
	switch {
	case tested && result == wrongWay && m.WentWrong:
		return ErrWrongWay
	case tested && result == wrongWay: // once is forgiven, as a head that comes free of a jam jumps
		m.Denied, m.WentWrong = new(from), true
	case tested && result == stuck && s.Freeze.noiseless():
		return s.giveUp(f, v, ErrFrozen)
	case tested && result == stuck:
		return s.giveUp(f, v, ErrStuck)
	case tested || result == asExpected:
		m.Denied, m.WentWrong = nil, false
	case result != inconclusive:
		m.Denied = new(from)
	}
	// A target that fills the view and moves can deny a move too. So while one is
	// followed, the test waits until it has drawn the head to a limit.
	wanted := s.Pursuit.Course().Pose
	excused := following && !s.Freeze.noiseless() && s.head.Clamp(wanted) == wanted
	if m.Denied != nil && !excused {
		s.testMove(f, v, *m.Denied)
	}
	return nil
}

// testMove turns the head towards a pose by up to a fifth of the view, which is far enough to see and near enough to match.
func (s *Steering) testMove(f *camera.Frame, v world.View, to actuator.Pose) {
	reach := actuator.Angle(0.2 * float64(min(v.Size.X, v.Size.Y)) / v.Pixels(1))
	way := actuator.Range{Min: -reach, Max: reach}
	s.Motion.remember(s.scenery(f, v), v)
	s.Motion.Testing = true
	s.aim(actuator.Pose{Pan: v.Pose.Pan + way.Clamp(to.Pan-v.Pose.Pan), Tilt: v.Pose.Tilt + way.Clamp(to.Tilt-v.Pose.Tilt)})
}

// giveUp leaves the head limp for a while, so that a jammed servo can cool, and returns the reason.
func (s *Steering) giveUp(f *camera.Frame, v world.View, why error) error {
	s.Motion = motionCheck{}
	s.Freeze.Frozen, s.Freeze.Thawed, s.LimpUntil = errors.Is(why, ErrFrozen), false, s.Now.Add(5*time.Second)
	s.rest(f, v)
	return why
}

// Cooled reports, once, that a head that was given up may be tried again.
func (s *Steering) Cooled() bool {
	if s.LimpUntil.IsZero() || s.Now.Before(s.LimpUntil) {
		return false
	}
	s.LimpUntil = time.Time{}
	return true
}

// sag returns by how many degrees the picture has dropped since the head was released.
// While that cannot be told, it stays as it was.
func (s *Steering) sag(f *camera.Frame, v world.View) float64 {
	if !s.Motion.has(v) {
		return 0
	}
	if rows, ok := s.Motion.Before.drop(s.scenery(f, v)); ok {
		s.Motion.Sag = -math.Atan(rows*coarse(v).Scale/v.Focal) * 180 / math.Pi
	}
	return s.Motion.Sag
}

// scenery sketches the middle of a frame, without the overlays. It is valid until the next sketch.
func (s *Steering) scenery(f *camera.Frame, v world.View) *sketch {
	drawn := s.sketcher.draw(f, coarse(v))
	for _, o := range s.Overlays {
		drawn.erase(o.line(), coarse(v))
	}
	return drawn
}

// Check reports whether a state that has been restored is one that this steering can go on from.
func (s *Steering) Check() error {
	own, isOwn := s.rig.Explorer.(*explorer)
	if isOwn && len(own.Odds) != len(own.cells) || s.Exploration.Active && s.rig.Explorer == nil ||
		len(s.LastPixels) != 0 && len(s.LastPixels) != sketchSize*sketchSize || s.Motion.Testing && s.Motion.Denied == nil {
		return errors.New("it is of another rig")
	}
	return nil
}
