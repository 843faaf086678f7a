package monitor

import (
	"slices"
	"sync"
	"sync/atomic"

	"example.org/saccade/internal/events"
)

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
