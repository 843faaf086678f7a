package controller

import (
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// State is what a loop is doing.
type State string

// The states.
const (
	Searching State = "searching"
	Following State = "following"
	Paused    State = "paused"
	Stopped   State = "stopped"
	Blind     State = "blind" // the camera has stalled, or its picture is frozen
)

// Observer is told what a loop does, on the loop's goroutine, so it must be quick.
// Any of its functions may be nil.
type Observer struct {
	// Command is told of each command just before it is carried out.
	Command func(Command)
	// Seeker is told when the loop has changed to another.
	Seeker func(*Seeker)
	// Forget is told of each call of Loop.Forget.
	Forget func()
	// Fixation is told of every fixation: those of searches, and those of following.
	Fixation func(Fixation)
	// Move is told of each order to the head.
	Move func(Move)
	// Step is told last, of each frame and of each time that the source gave none.
	Step func(Step)
	// NoPixels leaves the planes out of the frames that it is told of. If nobody
	// else is shown them either, the loop gives each frame back to a camera.Recycler.
	NoPixels bool
}

// Move is an order to the head: to pursue a course, or to rest.
type Move struct {
	Course actuator.Course
	Rest   bool
	Err    error // with which the head refused
}

// Step is one turn of a loop.
type Step struct {
	// Frame may be kept. It is nil if the source gave an error, which is then NoFrame.
	Frame   *camera.Frame
	NoFrame error
	View    View
	Bearing actuator.Bearing // the head's own estimate, at the frame's time
	// HeadFault is what Head.Fault gave. If it was fatal, it is Err too.
	HeadFault error
	State     State
	// Blind is Loop.Blind, which a stop hides in State.
	Blind bool

	// Fixations is 0 on hold, in a frame that the head's motion has spoilt, and in one
	// of an empty view that has not changed.
	Fixations int
	// Cut says that Pace put the rest of a search off until the next frame.
	Cut      bool
	Computed time.Duration // all the loop's work, with that of Report and Track
	Stages   Stages        // summed over the fixations

	// Target is the one that is held, if it is Found. Its Gaze is in the world.
	Target Answer
	// Velocity is the target's, in the world's pixels a frame.
	Velocity camera.Offset
	// Err is what ends the loop at this step, if anything does.
	Err error
}

func tell[T any](observers []Observer, pick func(*Observer) func(T), news T) {
	for i := range observers {
		if hear := pick(&observers[i]); hear != nil {
			hear(news)
		}
	}
}

// show returns a frame, which may be nil, as an observer is to have it.
func (l *Loop) show(f *camera.Frame, o Observer) *camera.Frame {
	if l.shared = l.shared || !o.NoPixels; f == nil || !o.NoPixels {
		return f
	}
	bare := *f
	bare.Planes = [3]camera.Plane{}
	return &bare
}

// State returns what the loop is doing. It is for the loop's own goroutine.
func (l *Loop) State() State {
	switch {
	case l.Blind() && l.hold != Stopped:
		return Blind
	case l.hold != "":
		return l.hold
	case l.held.active:
		return Following
	}
	return Searching
}

// fixated accounts for a fixation of the present step.
func (l *Loop) fixated(f Fixation) {
	l.step.Fixations++
	l.step.Stages.add(f.Stages)
	for _, o := range l.Observers {
		if o.Fixation != nil {
			if !f.Following {
				f.Answer = l.Seeker.search.Answers()[0]
			}
			shown := f
			shown.Frame = l.show(f.Frame, o)
			o.Fixation(shown)
		}
	}
}
