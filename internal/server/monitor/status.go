package monitor

import (
	"fmt"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
)

// Starting is the state until the first frame.
const Starting controller.State = "starting"

// States lists all that a status can have.
var States = []controller.State{Starting, controller.Searching, controller.Following, controller.Paused, controller.Stopped, controller.Blind}

// Mode is the part of a status that seldom changes.
type Mode struct {
	State controller.State `json:"state"`
	Pack  string           `json:"pack"`
	Find  string           `json:"find"`
}

// ModeEvent reports a change of mode.
type ModeEvent struct {
	Event string `json:"event"`
	Mode
}

// Event returns the event that announces a mode.
func (m Mode) Event() ModeEvent { return ModeEvent{"state", m} }

func (e ModeEvent) String() string { return fmt.Sprint(e.Mode) }

// Status is a loop at one moment. Nothing that it points to changes afterwards.
type Status struct {
	Mode
	// Hold and Stalled are the parts of the state that can hide each other.
	Hold    controller.State `json:"hold"`
	Stalled bool             `json:"stalled"`
	Servos  Servos           `json:"servos"`
	// Stops counts the requests to stop.
	Stops uint64 `json:"stops"`
	// StopUnsaved says why a restart would end the present stop, if it would.
	StopUnsaved string `json:"stop_unsaved,omitempty"`
	// IdleSeconds is the time since the loop's last step.
	IdleSeconds float64 `json:"idle_seconds"`

	Source  string   `json:"source"`
	Labels  []string `json:"labels"`
	Frame   uint64   `json:"frame"`
	Head    *Head    `json:"head"`
	Targets []Target `json:"targets"`
	Fault   *Fault   `json:"fault"`

	FrameRate float64 `json:"frame_rate"`
	Missed    uint64  `json:"frames_missed"`
	Micros    Micros  `json:"micros"`
	// Answers holds the newest first, and only the first of a run that found nothing.
	Answers []Answer `json:"answers"`

	stepped time.Time
	canFind bool
	motors  func() actuator.Motors // nil without a head
}

// Servos says whether the head is driven.
type Servos string

// The states of the servos.
const (
	NoServos   Servos = "none"
	Driven     Servos = "driven"
	Releasing  Servos = "releasing"
	Released   Servos = "released"
	Unreleased Servos = "unreleased" // a release has failed, and is being tried again
)

func (s *Status) servos() Servos {
	if s.motors == nil {
		return NoServos
	}
	switch motors := s.motors(); {
	case motors == actuator.Unreleased:
		return Unreleased
	case motors == actuator.Releasing, motors != actuator.Released && s.Hold == controller.Stopped:
		return Releasing
	case motors == actuator.Driven:
		return Driven
	}
	return Released
}

// Head is a pan-tilt head, in degrees.
type Head struct {
	Pan        float64    `json:"pan"`
	Tilt       float64    `json:"tilt"`
	Driven     bool       `json:"driven"`
	PanLimits  [2]float64 `json:"pan_limits"`
	TiltLimits [2]float64 `json:"tilt_limits"`
	View       [2]float64 `json:"view"` // the picture's width and height
}

// Target is one that is held or, where the loop only searches, one of the last answer.
type Target struct {
	Label      string  `json:"label"`
	Confidence float64 `json:"confidence"`
	events.Place
}

// Fault is the last one.
type Fault struct {
	Message    string  `json:"message"`
	SecondsAgo float64 `json:"seconds_ago"`

	at time.Time
}

// Micros is the mean time that a frame has lately taken, by stage.
type Micros struct {
	Wait     int64 `json:"wait"` // from its capture until the loop took it
	Retina   int64 `json:"retina"`
	Where    int64 `json:"where"`
	Fovea    int64 `json:"fovea"`
	What     int64 `json:"what"`
	Decision int64 `json:"decision"` // with steering and reporting
}

// Answer is an event and its time.
type Answer struct {
	Time time.Time `json:"time"`
	events.Answer
}
