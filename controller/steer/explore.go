package steer

import (
	"image"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
)

// exploration is where a head with no target has got to.
type exploration struct {
	Explorer  Explorer // the rig's, here so that it is saved with the rest
	Active    bool     // it has views left
	NotBefore time.Time
	PatrolAt  time.Time
}

// Odds returns those of the explorer's cells, or nil if it is not from NewExplorer.
func (e *exploration) Odds() *[]float64 {
	if own, ok := e.Explorer.(*explorer); ok {
		return &own.Odds
	}
	return nil
}

// linger is how long the head waits where it has lost a target that was not leaving.
const linger = time.Second

// explore begins an exploration after a wait. The course, unless nil, is that of a target just lost.
func (s *Steering) explore(lost *actuator.Course, wait time.Duration) {
	e := &s.Exploration
	e.Active, e.NotBefore = s.rig.Explorer != nil && !s.rig.FixedEye, s.Now.Add(wait)
	if e.Active {
		s.rig.Explorer.Restart(lost)
	}
	s.Pursuit.Reset()
}

// ExploreSoon lets the head explore again, once its present view has had its chance.
func (s *Steering) ExploreSoon() { s.explore(nil, linger) }

// Lose makes the head look for its target where that was heading.
func (s *Steering) Lose() {
	const leaving = 20 // degrees a second
	course, wait := s.Pursuit.Course(), linger
	if math.Hypot(float64(course.Velocity[0]), float64(course.Velocity[1])) > leaving {
		wait = 0
	}
	s.explore(&course, wait)
}

// Visit turns the head to where its owner has asked it to look, and keeps it there a while.
func (s *Steering) Visit(v world.View, place camera.Gaze) error {
	s.explore(nil, 5*time.Second)
	return s.Face(v, place)
}

// Idle reports whether the head rests, and has nowhere to go.
func (s *Steering) Idle() bool { return !s.Driven && !s.Exploration.Active && !s.patrolDue() }

func (s *Steering) patrolDue() bool {
	return !s.Driven && s.rig.Patrol > 0 && s.Now.After(s.Exploration.PatrolAt)
}

// MoveOn leaves a view that holds nothing: for the next one, or else for home and a rest.
// It reports whether the exploration goes on.
func (s *Steering) MoveOn(f *camera.Frame, v world.View) (more bool) {
	// adapts is how long a view that is too dark or too bright is given to get its exposure.
	const adapts = 1200 * time.Millisecond
	if s.patrolDue() {
		s.explore(nil, 0)
	}
	e, home := &s.Exploration, s.head.Clamp(actuator.Pose{})
	switch {
	case !s.LimpUntil.IsZero() || !s.Driven && !e.Active:
		return false
	case s.Driven && s.Now.Before(e.NotBefore):
	case e.Active && s.Now.Sub(s.AimedAt) < adapts && s.badlyExposed(f, v):
	case e.Active:
		var next actuator.Pose
		if next, e.Active = s.rig.Explorer.Next(v); !e.Active {
			next = home
		}
		s.aim(next)
	case s.Aimed != home:
		s.aim(home)
	case s.bearing.State == actuator.Arrived && !s.rig.FixedEye:
		s.rest(f, v)
	}
	return e.Active
}

// badlyExposed reports whether a frame is as dark or as bright as a camera's first of a new view can be.
func (s *Steering) badlyExposed(f *camera.Frame, v world.View) bool {
	sum := 0
	for _, p := range s.sketcher.read(f, coarse(v)) {
		sum += int(p)
	}
	mean := sum / (sketchSize * sketchSize)
	return mean < 40 || mean > 215
}

// Change returns the part of a resting head's picture that is new since the last call,
// unless that is none of it or much of it.
func (s *Steering) Change(f *camera.Frame, v world.View) (area image.Rectangle) {
	const (
		clearly = 24 // grey levels
		most    = sketchSize / 2
	)
	side := max(v.Size.X, v.Size.Y)
	pixels := s.sketcher.read(f, camera.Gaze{X: float64(v.Size.X) / 2, Y: float64(v.Size.Y) / 2, Scale: float64(side) / sketchSize})
	for i, was := range s.LastPixels {
		if difference := int(pixels[i]) - int(was); max(difference, -difference) > clearly {
			area = area.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%sketchSize, i/sketchSize)))
		}
	}
	s.LastPixels = append(s.LastPixels[:0], pixels...)
	if area.Empty() || max(area.Dx(), area.Dy()) > most {
		return image.Rectangle{}
	}
	area = area.Sub(image.Pt(sketchSize/2, sketchSize/2))
	return image.Rectangle{area.Min.Mul(side).Div(sketchSize), area.Max.Mul(side).Div(sketchSize)}.Add(v.Size.Div(2))
}
