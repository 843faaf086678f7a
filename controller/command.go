package controller

import (
	"fmt"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// CommandKind says what a Command asks for.
type CommandKind string

// The kinds of command.
const (
	// Look gives up the target, turns the head to a place, and searches there first.
	Look CommandKind = "look"
	// Pause gives up the target, and neither searches nor moves until Unpause or Resume.
	Pause CommandKind = "pause"
	// Unpause ends a pause, and never a stop.
	Unpause CommandKind = "unpause"
	// Resume ends a pause, or a stop. After a stop the head starts from home.
	Resume CommandKind = "resume"
	// Home gives up the target, and starts again from home.
	Home CommandKind = "home"
	// Find sets the one label to look for, or with an empty one allows any.
	Find CommandKind = "find"
	// StopRig releases the servos. Nothing drives them again until Resume.
	StopRig CommandKind = "stop"
)

// Command is an order from outside the loop.
type Command struct {
	Kind CommandKind
	X, Y float64 // for Look, in pixels
	// From is the head's pose in the picture that X and Y are of. Nil means the last frame's.
	From  *actuator.Pose
	Label string // for Find
}

// Check reports whether a command makes sense for some pack and picture.
func (c Command) Check() error {
	switch c.Kind {
	case Look:
		if !(c.X >= 0 && c.Y >= 0) || math.IsInf(c.X+c.Y, 0) {
			return fmt.Errorf("(%v, %v) is not a place in the picture", c.X, c.Y)
		}
	case Pause, Unpause, Resume, Home, Find, StopRig:
	default:
		return fmt.Errorf("%q is not a command; there are look, pause, unpause, resume, home, find and stop", c.Kind)
	}
	return nil
}

// after returns the hold that a command leaves: Paused, Stopped or none.
func (c Command) after(hold State) State {
	switch {
	case c.Kind == Resume, c.Kind == Unpause && hold == Paused:
		return ""
	case c.Kind == StopRig:
		return Stopped
	case c.Kind == Pause && hold != Stopped:
		return Paused
	}
	return hold
}

// Obey queues a command for the next step. Unlike Remote.Send it is for the loop's own
// goroutine, and refuses nothing: a command that cannot be carried out ends the loop.
func (l *Loop) Obey(c Command) { l.orders = append(l.orders, order{Command: c}) }

// Use is Remote.Use for the loop's own goroutine.
func (l *Loop) Use(s *Seeker) { l.orders = append(l.orders, order{seeker: s}) }

// catchUp carries out what has been ordered since the last step.
func (l *Loop) catchUp() (err error) {
	orders := append(l.orders, l.Remote.take()...)
	l.orders = nil
	for _, o := range orders {
		if o.seeker != nil {
			// The head stays where it is: a pack has often just been taught what it sees.
			err = l.lookAnew()
			l.equip(o.seeker)
		} else if err = o.Check(); err == nil {
			tell(l.Observers, func(o *Observer) func(Command) { return o.Command }, o.Command)
			err = l.apply(o.Command)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Loop) apply(c Command) error {
	before := l.hold
	switch l.hold = c.after(before); c.Kind {
	case StopRig:
		if l.neck != nil {
			if err := l.neck.release(); err != nil {
				return err
			}
		}
		return l.startOver()
	case Home:
		return l.startOver()
	case Pause:
		return l.letGo()
	case Unpause, Resume:
		if before == Paused && l.neck != nil {
			l.neck.restart(nil, linger)
		}
	case Look:
		err := l.letGo()
		l.bidden, l.recall = l.place(c), false
		return err
	case Find:
		return l.find(c.Label)
	}
	return nil
}

// place returns the gaze, in the world, for a target of a middling size at the pixel of a Look.
func (l *Loop) place(c Command) *camera.Gaze {
	const share = 1.0 / 7 // of the picture's height
	m := l.Seeker.eye.Manifest()
	gaze := middle(m, l.latest.Size)
	if gaze.X, gaze.Y = c.X, c.Y; l.Seeker.search.opts.Rule == models.Scan {
		gaze.Scale = share * float64(l.latest.Size.Y) / m.TargetHeight
	}
	view := l.latest
	if c.From != nil && l.neck != nil {
		view.Pose = *c.From
	}
	return new(view.World(gaze))
}

func (l *Loop) find(label string) error {
	search, err := l.Seeker.searchFor(label)
	if err != nil {
		return err
	}
	*l.Seeker.search, l.searching = *search, false // in place, as the followers point to its options
	if l.held.active && (label == "" || label == l.held.answer.Guess) {
		l.found.active = false
		return nil
	}
	return l.lookAnew()
}

func (l *Loop) equip(s *Seeker) {
	if s != l.Seeker {
		l.Seeker = s
		tell(l.Observers, func(o *Observer) func(*Seeker) { return o.Seeker }, s)
	}
	l.dropTargets()
}

// lookAnew gives up the target for good, and lets the head explore again.
func (l *Loop) lookAnew() error {
	err := l.letGo()
	if l.dropTargets(); l.neck != nil {
		l.neck.restart(nil, linger)
	}
	return err
}
