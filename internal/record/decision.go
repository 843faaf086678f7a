package record

import (
	"errors"
	"fmt"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
)

// Kind says what was decided.
type Kind string

// The kinds of decision.
const (
	Found   Kind = "found"   // a search has ended with a target
	Nothing Kind = "nothing" // or with none
	Track   Kind = events.Track
	Lost    Kind = events.Lost
	Move    Kind = "move"
	Rest    Kind = "rest"
	Fault   Kind = "fault"   // a device's trouble is passed on
	Stuck   Kind = "stuck"   // the picture shows that the head does not move
	Failure Kind = "failure" // the loop ends
)

// Decision is something that the loop did. Each kind has only the fields that it needs.
type Decision struct {
	Kind       Kind    `json:"decision"`
	Label      string  `json:"label,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
	// A target, in the picture's pixels.
	X    float64 `json:"x,omitempty"`
	Y    float64 `json:"y,omitempty"`
	Size float64 `json:"size,omitempty"`
	// A move's course, in degrees and seconds.
	Pan      float64    `json:"pan,omitempty"`
	Tilt     float64    `json:"tilt,omitempty"`
	Velocity [2]float64 `json:"velocity,omitzero"`
	// Message is a trouble's, or that with which the head refused a Move or a Rest.
	Message string `json:"message,omitempty"`
}

func (d Decision) String() string {
	place := fmt.Sprintf("%s at (%.1f, %.1f), %.1f px high", events.Printable(d.Label), d.X, d.Y, d.Size)
	switch d.Kind {
	case Found:
		return fmt.Sprintf("found %s, confidence %.3f", place, d.Confidence)
	case Nothing:
		return "nothing found"
	case Track:
		return "following " + place
	case Lost:
		return "lost " + place
	case Move:
		return fmt.Sprintf("a move to pan %+.2f° tilt %+.2f° at %+.1f and %+.1f°/s", d.Pan, d.Tilt, d.Velocity[0], d.Velocity[1])
	case Rest:
		return "the servos released"
	}
	return events.Printable(fmt.Sprintf("%s (%s)", d.Kind, d.Message))
}

// Decisions returns those of a step, in order. A recording and its replay are compared by them.
func Decisions(s *controller.Step) (all []Decision) {
	for _, e := range s.Events {
		switch e := e.(type) {
		case *controller.Result:
			for _, a := range events.Answers(events.Source{}, *e) {
				all = append(all, answered(a))
			}
		case *controller.Sighting:
			all = append(all, sighted(events.NewSighting("", e)))
		case *controller.Move:
			all = append(all, moved(e))
		case *controller.Fault:
			all = append(all, troubled(e.Err))
		}
	}
	if s.Err != nil {
		all = append(all, Decision{Kind: Failure, Message: s.Err.Error()})
	}
	return all
}

func answered(a events.Answer) Decision {
	if !a.Found {
		return Decision{Kind: Nothing}
	}
	return Decision{Kind: Found, Label: a.Guess, Confidence: a.Confidence, X: a.X, Y: a.Y, Size: a.Size}
}

func sighted(s events.Sighting) Decision {
	return Decision{Kind: Kind(s.Event), Label: s.Label, X: s.X, Y: s.Y, Size: s.Size}
}

func moved(m *controller.Move) Decision {
	d := Decision{Kind: Rest}
	if c := m.Course; !m.Rest {
		pan, tilt := c.Pose.Degrees()
		d = Decision{
			Kind: Move, Pan: events.Round(pan, 3), Tilt: events.Round(tilt, 3),
			Velocity: [2]float64{events.Round(float64(c.Velocity[0]), 2), events.Round(float64(c.Velocity[1]), 2)},
		}
	}
	if m.Err != nil {
		d.Message = m.Err.Error()
	}
	return d
}

func troubled(err error) Decision {
	if errors.Is(err, controller.ErrStuck) {
		return Decision{Kind: Stuck, Message: err.Error()}
	}
	return Decision{Kind: Fault, Message: err.Error()}
}
