package events

import (
	"fmt"

	"example.org/saccade/controller"
	"example.org/saccade/controller/search"
)

// Place is where a target is.
type Place struct {
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	Size float64 `json:"size"`
	// Width is known only to a pack with boxes.
	Width float64  `json:"width,omitempty"`
	Pan   *float64 `json:"pan,omitempty"`
	Tilt  *float64 `json:"tilt,omitempty"`
}

// NewPlace returns a place whose box is in some view.
func NewPlace(v controller.View, at search.Place) Place {
	p := Place{X: Round(at.Box.X, 1), Y: Round(at.Box.Y, 1), Size: Round(at.Box.Height, 1)}
	if at.Aspect != 0 {
		p.Width = Round(at.Box.Width, 1)
	}
	if v.Focal == 0 {
		return p
	}
	if pose, err := v.Direction(at.Gaze); err == nil {
		pan, tilt := pose.Degrees()
		p.Pan, p.Tilt = new(Round(pan, 2)), new(Round(tilt, 2))
	}
	return p
}

func (p Place) describe() string {
	text := fmt.Sprintf("at (%.0f, %.0f), %.0f px high", p.X, p.Y, p.Size)
	if p.Pan != nil {
		text += fmt.Sprintf(", pan %+.1f° tilt %+.1f°", *p.Pan, *p.Tilt)
	}
	return text
}

// The kinds of Sighting.
const (
	Track = "track"
	Lost  = "lost"
)

// Sighting reports that the target was followed into a frame, or that it is lost
// and where it was last seen.
type Sighting struct {
	Event  string `json:"event"`
	Source string `json:"source"`
	Frame  uint64 `json:"frame"`
	Label  string `json:"label"`
	Place
	Fixations int   `json:"fixations"`
	Micros    int64 `json:"micros"`
}

// NewSighting returns a Track or Lost event.
func NewSighting(source string, s *controller.Sighting) Sighting {
	e := Sighting{Track, source, s.Frame, s.Label, NewPlace(s.View, s.Place), s.Fixations, s.Computed.Microseconds()}
	if s.Lost {
		e.Event = Lost
	}
	return e
}

func (s Sighting) String() string {
	if s.Event == Lost {
		return fmt.Sprintf("%s frame %d: lost %s, last seen %s", Printable(s.Source), s.Frame, Printable(s.Label), s.describe())
	}
	return fmt.Sprintf("%s frame %d: following %s %s, %.2f ms", Printable(s.Source), s.Frame, Printable(s.Label), s.describe(), float64(s.Micros)/1000)
}
