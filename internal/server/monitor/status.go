package monitor

import (
	"fmt"
	"math"
	"slices"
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

const recentAnswers = 10

// keeper works a status out on the loop's goroutine.
type keeper struct {
	Status
	replay bool
	seeker *controller.Seeker
	head   controller.Head

	view   controller.View
	seen   bool // a frame
	window window
	news   News
}

func (k *keeper) use(s *controller.Seeker) {
	k.seeker, k.Pack, k.Labels, k.Find = s, s.Traits().Name, s.Traits().Labels, s.Opts().Find
	k.canFind = s.CanFind()
	k.forget()
}

// mount takes the loop's head, which may be nil.
func (k *keeper) mount(head controller.Head) {
	k.head = head
	if live, ok := head.(*actuator.Head); ok {
		k.motors = live.Motors
	} else if head != nil {
		k.move(controller.Move{Rest: true})
	}
}

func (k *keeper) forget() { k.Targets = []Target{} }

// move keeps the state of the motors for a replay's head, which has none to ask.
func (k *keeper) move(m controller.Move) {
	if _, live := k.head.(*actuator.Head); live {
		return
	}
	motors := actuator.Driven
	if m.Rest && m.Err != nil {
		motors = actuator.Unreleased
	} else if m.Rest {
		motors = actuator.Released
	}
	k.motors = func() actuator.Motors { return motors }
}

func (k *keeper) event(e events.Event, now time.Time) {
	switch e := e.(type) {
	case events.Fault:
		k.Fault = &Fault{Message: e.Message, at: now}
	case events.Answer:
		if k.news.Is(e) {
			k.Answers = append([]Answer{{now, e}}, k.Answers[:min(len(k.Answers), recentAnswers-1)]...)
		}
	}
}

func (k *keeper) step(s *controller.Step, now time.Time) {
	if s.Seeker != k.seeker {
		k.use(s.Seeker)
	}
	var result *controller.Result
	for _, e := range s.Events {
		switch e := e.(type) {
		case *controller.Move:
			k.move(*e)
		case *controller.Result:
			result = e
		}
	}
	k.aim(s, result)
	k.State, k.Stalled, k.Find, k.stepped = s.State, s.Blind, k.seeker.Opts().Find, now
	if s.Frame == nil {
		if s.Blind {
			k.FrameRate = 0
		}
		return
	}
	if k.seen && s.Frame.Seq > k.Frame {
		k.Missed += s.Frame.Seq - k.Frame - 1
	}
	k.Frame, k.seen, k.view = s.Frame.Seq, true, s.View
	if k.head != nil {
		k.Head = headOf(k.head.Opts(), s.View)
	}
	var wait time.Duration
	if !k.replay && !s.Frame.Captured.IsZero() {
		wait = max(now.Sub(s.Frame.Captured)-s.Computed, 0)
	}
	k.window.add(s, wait)
	k.window.close(now, &k.Status)
}

// aim updates the targets. Those of an answer stand until the next, or until the head moves.
func (k *keeper) aim(s *controller.Step, result *controller.Result) {
	switch {
	case len(s.Tracks) > 0:
		k.forget()
		for _, t := range s.Tracks {
			k.Targets = append(k.Targets, Target{t.Label, events.Round(t.Confidence, 4), events.NewPlace(s.View, t.Place)})
		}
	case result != nil:
		k.forget()
		for _, a := range events.Answers(events.Source{}, *result) {
			if a.Found {
				k.Targets = append(k.Targets, Target{a.Guess, a.Confidence, a.Place})
			}
		}
	case s.State != controller.Searching || k.State != controller.Searching || s.View != k.view || slices.ContainsFunc(s.Commands, isForget):
		k.forget()
	}
}

func isForget(c controller.Command) bool { return c.Kind == controller.Forget }

func headOf(o actuator.Opts, v controller.View) *Head {
	limits := func(a actuator.Axis) [2]float64 {
		return [2]float64{events.Round(actuator.InDegrees(a.Min), 1), events.Round(actuator.InDegrees(a.Max), 1)}
	}
	across := func(pixels int) float64 { return events.Round(2*math.Atan2(float64(pixels)/2, v.Focal)*180/math.Pi, 1) }
	pan, tilt := v.Pose.Degrees()
	return &Head{
		Pan: events.Round(pan, 2), Tilt: events.Round(tilt, 2), PanLimits: limits(o.Pan), TiltLimits: limits(o.Tilt),
		View: [2]float64{across(v.Size.X), across(v.Size.Y)},
	}
}

// window sums the frames of half a second, so that their figures can be read.
type window struct {
	opened         time.Time
	frames, worked int64
	sum            Micros
}

func (w *window) add(s *controller.Step, wait time.Duration) {
	if w.frames++; s.Fixations == 0 {
		return
	}
	w.worked++
	w.sum.Wait += wait.Microseconds()
	w.sum.Retina += s.Stages.Retina.Microseconds()
	w.sum.Where += s.Stages.Where.Microseconds()
	w.sum.Fovea += s.Stages.Fovea.Microseconds()
	w.sum.What += s.Stages.What.Microseconds()
	w.sum.Decision += (s.Computed - s.Stages.Total() + s.Stages.Decision).Microseconds()
}

func (w *window) close(now time.Time, into *Status) {
	length := now.Sub(w.opened)
	if length < time.Second/2 {
		return
	}
	n, sum := max(w.worked, 1), w.sum
	into.FrameRate = events.Round(float64(w.frames)/length.Seconds(), 1)
	into.Micros = Micros{sum.Wait / n, sum.Retina / n, sum.Where / n, sum.Fovea / n, sum.What / n, sum.Decision / n}
	*w = window{opened: now}
}
