package controller

import (
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/steer"
	"example.org/saccade/controller/track"
)

// State is what a loop is doing. docs/architecture.md has a diagram.
type State string

// The states.
const (
	// Searching has no target. It ends when a find is confirmed.
	Searching State = "searching"
	// Following has one, until that is missed for too long or a command gives it up.
	Following State = "following"
	// Paused neither looks nor moves, until Unpause or Resume.
	Paused State = "paused"
	// Blind has released the head, until the stalled or frozen camera comes back.
	Blind State = "blind"
	// Stopped has released the head, until Resume.
	Stopped State = "stopped"

	// running stands for neither Paused nor Stopped.
	running State = ""
)

// state ranks the states, since a stopped loop may be blind too, and a blind one paused.
func (m *memory) state() State {
	switch {
	case m.Hold == Stopped:
		return Stopped
	case m.blind():
		return Blind
	case m.Hold == Paused:
		return Paused
	case m.following():
		return Following
	}
	return Searching
}

func (m *memory) blind() bool { return m.Stalled || m.Head != nil && m.Head.Freeze.Frozen }

func (m *memory) following() bool { return m.Target.Status == track.Confirmed }

// memory is all that a loop knows between two searches. It is saved whole, as by a
// recording, so every field in it is exported.
type memory struct {
	Hold      State // Paused, Stopped or running
	Stalled   bool  // the camera has fallen silent
	BadFrames int   // in a row
	Clock     track.Clock
	View      View // of the last frame
	// Looked is the last frame that was usable.
	Looked struct {
		Frame uint64
		View  View
	}

	Target  track.Track // the one that is followed, or the last that was
	LastID  int
	Request *request // from a Look, until a search begins there
	Spent   cost     // on the earlier views of an exploration
	Idle    idleCheck
	Head    *steer.State // nil without one
}

type cost struct {
	Saccades int
	Computed time.Duration
}

// request is where the owner has asked the next search to begin.
type request struct {
	Gaze  camera.Gaze // in the world
	Faced bool        // the head has been sent there
}

// progress is a search that goes on in the next frame.
type progress struct {
	active bool
	next   search.Prospect
	faced  bool // the head has been sent to next
	urgent bool // it began at a request or a change in the picture, and no change cuts into it
}
