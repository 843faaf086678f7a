package monitor

import "example.org/saccade/internal/events"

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
