package events

import (
	"fmt"
	"strings"

	"example.org/saccade/controller"
)

// Source names where frames come from.
type Source struct {
	Name string
	// Single is true of a still picture, whose frame number says nothing.
	Single bool
}

// Answer reports one target, or that none was found.
type Answer struct {
	Event      string  `json:"event"`
	Source     string  `json:"source"`
	Frame      uint64  `json:"frame"`
	Found      bool    `json:"found"`
	Label      *string `json:"label"`
	Guess      string  `json:"guess"`
	Confidence float64 `json:"confidence"`
	Place
	Saccades int             `json:"saccades"`
	Stop     controller.Stop `json:"stop"`
	Micros   int64           `json:"micros"`
	// Truth is unset where it is unknown, and points to nil for an empty display.
	Truth **string `json:"truth,omitempty"`

	single bool
}

// Answers returns the events of a finished search.
func Answers(source Source, r controller.Result) []Answer {
	events := make([]Answer, len(r.Answers))
	for i, a := range r.Answers {
		events[i] = Answer{
			Event: "answer", Source: source.Name, Frame: r.Frame, single: source.Single,
			Found: a.Found, Guess: a.Guess, Confidence: Round(a.Confidence, 4),
			Place:    NewPlace(r.View, a.Place),
			Saccades: r.Saccades, Stop: r.Stop, Micros: r.Computed.Microseconds(),
		}
		if a.Found {
			events[i].Label = &a.Guess
		}
	}
	return events
}

func (a Answer) String() string {
	var line strings.Builder
	line.WriteString(Printable(a.Source))
	if !a.single {
		fmt.Fprintf(&line, " frame %d", a.Frame)
	}
	if a.Found {
		fmt.Fprintf(&line, ": %s %s, confidence %.3f", Printable(a.Guess), a.describe(), a.Confidence)
	} else {
		line.WriteString(": nothing found")
	}
	fmt.Fprintf(&line, ", %s, %.2f ms", Count(a.Saccades, "saccade"), float64(a.Micros)/1000)
	switch {
	case a.Truth == nil:
	case a.Found == (*a.Truth != nil) && (!a.Found || **a.Truth == a.Guess):
		line.WriteString(", right")
	case *a.Truth == nil:
		fmt.Fprintf(&line, ", WRONG: no %s is there", Printable(a.Guess))
	default:
		fmt.Fprintf(&line, ", WRONG: it is %s", **a.Truth)
	}
	return line.String()
}

// Fixation reports one step of a search.
type Fixation struct {
	Event  string  `json:"event"`
	Source string  `json:"source"`
	Frame  uint64  `json:"frame"`
	Index  int     `json:"index"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Scale  float64 `json:"scale"`
	Guess  string  `json:"guess"`
	// The accuracy of answering now, that after the best saccade, and eq. 8's gain.
	// The last two are null when no saccade was considered.
	Now  float64  `json:"accuracy_now"`
	Next *float64 `json:"accuracy_next"`
	Gain *float64 `json:"gain"`
}

// NewFixation returns the event of a traced search's fixation.
func NewFixation(source string, frame uint64, f controller.Fixation) Fixation {
	g, d := f.Gaze, f.Decision
	e := Fixation{"fixation", source, frame, f.Index, Round(g.X, 1), Round(g.Y, 1), Round(g.Scale, 3), f.Guess, Round(d.Now, 4), nil, nil}
	if d.Next > 0 && d.Now > 0 {
		e.Next, e.Gain = new(Round(d.Next, 4)), new(Round(d.Gain(), 4))
	}
	return e
}

// Fixations returns the events of a traced search of one frame.
func Fixations(source string, frame uint64, all []controller.Fixation) (path []Fixation) {
	for _, f := range all {
		path = append(path, NewFixation(source, frame, f))
	}
	return path
}

func (f Fixation) String() string {
	line := fmt.Sprintf("  fixation %d at (%.0f, %.0f), scale %.3g: guess %s, accuracy now %.3f", f.Index, f.X, f.Y, f.Scale, Printable(f.Guess), f.Now)
	if f.Next == nil {
		return line
	}
	return fmt.Sprintf("%s, after a saccade %.3f, gain %+.3f", line, *f.Next, *f.Gain)
}
