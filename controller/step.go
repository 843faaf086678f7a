package controller

import (
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// Step is one turn of a loop: what it was given, and all that it did. A step, and all
// that it points to, is valid only during the call that it is passed to.
type Step struct {
	// Commands came since the last step, and were carried out before the frame was read.
	Commands []Command
	// Frame is nil if the source gave a stall or a bad frame, which is then NoFrame.
	Frame   *camera.Frame
	NoFrame error
	Bearing actuator.Bearing // the head's own estimate, at the frame's time
	// HeadFailed and HeadFault are what Head.Fault gave.
	HeadFailed bool
	HeadFault  error

	// Events is what happened, in order. Its moves are the orders that the head has been given.
	Events []Event
	// Tracks has the confirmed targets, with their boxes in View. The head follows the first.
	Tracks []Track
	State  State
	Blind  bool          // as Loop.Blind, which a stop hides in State
	View   View          // of the last frame
	Period time.Duration // between the source's frames
	Seeker *Seeker       // as the commands have left it

	// Fixations is 0 on hold, in a frame that the head's motion has spoilt, and in one
	// of an empty view that has not changed.
	Fixations int
	// Cut says that Pace put the rest of a search off until the next frame.
	Cut      bool
	Computed time.Duration // all of deciding
	Stages   Stages        // summed over the fixations
	// Err is what ends the loop at this step, if anything does.
	Err error

	// What Frame and Events point to, so that a step allocates nothing.
	frame     camera.Frame
	kept      bool
	fixations []Fixation
	sightings []Sighting
	moves     []Move
	result    Result
}

// KeepFrame returns Frame for use after the call. The loop then never gives its pixels back to a camera.Recycler.
func (s *Step) KeepFrame() *camera.Frame {
	if s.Frame == nil {
		return nil
	}
	s.kept = true
	return new(*s.Frame)
}

func (s *Step) reset() {
	*s = Step{Events: s.Events[:0], Tracks: s.Tracks[:0], fixations: s.fixations[:0], sightings: s.sightings[:0], moves: s.moves[:0]}
}

// appendPtr appends a value to a list, and returns where it is.
func appendPtr[T any](list *[]T, value T) *T {
	*list = append(*list, value)
	return &(*list)[len(*list)-1]
}

// Observer is given each step, on the loop's goroutine, so it must be quick. An error ends the loop.
type Observer func(*Step) error

// On returns an observer of one type of event.
func On[E Event](handle func(E) error) Observer {
	return func(s *Step) error {
		for _, e := range s.Events {
			if e, ok := e.(E); ok {
				if err := handle(e); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// Event is a *Fixation, a *Result, a *Sighting, a *Move or a *Fault. A search that the
// head carries on through other views has one Result.
type Event interface{ event() }

func (*Fixation) event() {}
func (*Result) event()   {}
func (*Sighting) event() {}
func (*Move) event()     {}
func (*Fault) event()    {}

// Sighting is a target in a frame after the one in which it was found or, if
// Lost, where it was last seen.
type Sighting struct {
	Lost bool
	Track
	Frame     uint64
	View      View // of that frame
	Fixations int  // made in this step so far
	Computed  time.Duration
}

// Move is an order to the head: to pursue a course, or to rest.
type Move struct {
	Course actuator.Course
	Rest   bool
	Err    error // with which the head refused
}

// Fault is a trouble that the loop outlasts: a *camera.BadFrameError, the start of a
// camera.ErrStalled, ErrStuck, ErrFrozen, or a passing one of the head.
type Fault struct{ Err error }
