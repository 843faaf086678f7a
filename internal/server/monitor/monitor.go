// Package monitor stands between a running loop and other goroutines: it keeps the
// loop's status, passes on its events and takes its commands, and never holds it up.
package monitor

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/laststop"
)

// Remote takes commands, as a controller.Remote does.
type Remote interface {
	Send(controller.Command) error
	Hold() controller.State
}

// ErrReadOnly refuses a command that would change a replay.
var ErrReadOnly = errors.New("a replay can only be paused and resumed")

// ErrOvertaken refuses a resume whose sender has not seen the last stop.
var ErrOvertaken = errors.New("the rig has been stopped again since; resume it again if you mean to")

// Monitor is safe for concurrent use, but for Attach and Event, which belong to the
// loop's goroutine.
type Monitor struct {
	Feed
	remote Remote
	replay bool
	status atomic.Pointer[Status]
	keeper keeper
	poses  poses

	resuming sync.Mutex // held from a resume's check until it has been sent
	stops    atomic.Uint64

	mu        sync.Mutex
	announced Mode
}

// New returns a monitor for a loop that will start with a seeker. That of a replay
// can only be paused.
func New(remote Remote, seeker *controller.Seeker, replay bool) *Monitor {
	m := &Monitor{remote: remote, replay: replay}
	m.keeper = keeper{Status: Status{Mode: Mode{State: Starting}, Answers: []Answer{}}, replay: replay}
	m.keeper.use(seeker)
	m.publish()
	return m
}

// Attach makes the monitor follow a loop that is about to run.
func (m *Monitor) Attach(loop *controller.Loop, source string) {
	m.keeper.Source = source
	m.keeper.mount(loop.Rig.Head)
	m.keeper.use(loop.Seeker)
	m.publish()
	loop.Observers = append(loop.Observers, func(s *controller.Step) error {
		if s.Frame != nil && loop.Rig.Head != nil {
			m.poses.add(s.Frame.Seq, s.View.Pose)
		}
		m.keeper.step(s, time.Now())
		m.publish()
		return nil
	})
}

// Event takes in one of the loop's events.
func (m *Monitor) Event(e events.Event) {
	m.keeper.event(e, time.Now())
	m.Feed.publish(e)
}

func (m *Monitor) publish() {
	m.status.Store(new(m.keeper.Status))
	m.announce()
}

// announce publishes the mode if it has changed.
func (m *Monitor) announce() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if mode := m.Status().Mode; mode != m.announced {
		m.announced = mode
		m.Feed.publish(mode.Event())
	}
}

// Status returns the status after the last frame. A pause, a stop and the servos show at once.
func (m *Monitor) Status() Status {
	s := *m.status.Load()
	s.Stops = m.stops.Load()
	if kept, ok := m.remote.(*laststop.Remote); ok {
		if err := kept.Unsaved(); err != nil {
			s.StopUnsaved = err.Error()
		}
	}
	if s.Hold = m.remote.Hold(); s.Hold == controller.Stopped || s.Hold != "" && s.State != controller.Blind {
		s.State = s.Hold
	}
	if s.Servos = s.servos(); s.Head != nil {
		s.Head = new(*s.Head)
		s.Head.Driven = s.Servos != Released
	}
	if !s.stepped.IsZero() {
		s.IdleSeconds = events.Round(time.Since(s.stepped).Seconds(), 1)
	}
	if s.Fault != nil {
		s.Fault = &Fault{Message: s.Fault.Message, SecondsAgo: events.Round(time.Since(s.Fault.at).Seconds(), 1)}
	}
	return s
}

// Health returns why the loop is not getting through frames, or nil. A pause or a stop is no fault.
func (m *Monitor) Health() error {
	const stuck = 5 * time.Second
	switch s := m.status.Load(); {
	case s.servos() == Unreleased:
		return errors.New("the servos could not be released")
	case s.State == Starting:
		return errors.New("no frame has arrived yet")
	case s.Stalled:
		return errors.New("the camera has stalled or frozen")
	case time.Since(s.stepped) > stuck && m.remote.Hold() == "":
		return fmt.Errorf("the loop has taken no frame for %.0f s", time.Since(s.stepped).Seconds())
	}
	return nil
}

// Commands returns the kinds that Send takes.
func (m *Monitor) Commands() []controller.CommandKind {
	kinds := []controller.CommandKind{controller.Pause, controller.Unpause, controller.Resume}
	if m.replay {
		return kinds
	}
	if m.status.Load().canFind {
		kinds = append(kinds, controller.Find)
	}
	return append(kinds, controller.Look, controller.Home, controller.StopRig)
}

// Send passes an order on to the loop, or says why not.
func (m *Monitor) Send(o Order) error {
	command, err := o.command()
	if err != nil {
		return err
	}
	if m.replay && !slices.Contains(m.Commands(), command.Kind) {
		return ErrReadOnly
	}
	switch {
	case command.Kind == controller.Look && o.Frame != nil:
		if command.From, err = m.poses.at(*o.Frame); err != nil {
			return err
		}
	case command.Kind == controller.StopRig:
		m.resuming.Lock()
		m.stops.Add(1)
		m.resuming.Unlock()
	case command.Kind == controller.Resume:
		m.resuming.Lock()
		defer m.resuming.Unlock()
		if o.Stops != nil && *o.Stops != m.stops.Load() {
			return ErrOvertaken
		}
	}
	defer m.announce()
	return m.remote.Send(command)
}

// backlog is how many events a subscriber may fall behind.
const backlog = 256

// Feed passes events on to subscribers. One that falls behind loses the newest.
type Feed struct {
	mu          sync.Mutex
	subscribers []*Subscription
	dropped     atomic.Uint64
}

// Subscription is the events from some moment on.
type Subscription struct {
	Events  chan events.Event
	dropped atomic.Uint64
}

// Subscribe returns a subscription, and the function that ends it.
func (f *Feed) Subscribe() (_ *Subscription, cancel func()) {
	s := &Subscription{Events: make(chan events.Event, backlog)}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = append(f.subscribers, s)
	return s, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.subscribers = slices.DeleteFunc(f.subscribers, func(other *Subscription) bool { return other == s })
	}
}

func (f *Feed) publish(e events.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.subscribers {
		select {
		case s.Events <- e:
		default:
			s.dropped.Add(1)
			f.dropped.Add(1)
		}
	}
}

// Dropped returns how many events all subscribers have lost.
func (f *Feed) Dropped() uint64 { return f.dropped.Load() }

// TakeDropped returns how many events have been lost since the last call.
func (s *Subscription) TakeDropped() uint64 { return s.dropped.Swap(0) }

// News tells the events that a person or a broker wants from those that come with
// every frame. The zero value is ready for use.
type News struct{ nothing bool }

// Is reports false for a track, and for finding nothing again outside a trial.
func (n *News) Is(e events.Event) bool {
	switch e := e.(type) {
	case events.Sighting:
		return e.Event != events.Track
	case events.Answer:
		again := n.nothing
		n.nothing = !e.Found
		return e.Found || !again || e.Truth != nil
	}
	return true
}
