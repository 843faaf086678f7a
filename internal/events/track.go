package events

import (
	"fmt"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/models"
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

func newPlace(m *models.Manifest, v controller.View, world camera.Gaze, label string) Place {
	at := v.Picture(world)
	width, height := m.Box(label)
	p := Place{X: Round(at.X, 1), Y: Round(at.Y, 1), Size: Round(height*at.Scale, 1)}
	if len(m.Boxes) > 0 {
		p.Width = Round(width*at.Scale, 1)
	}
	if v.Focal == 0 {
		return p
	}
	if pose, err := v.Direction(world); err == nil {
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
func NewSighting(kind, source string, m *models.Manifest, s controller.Sighting) Sighting {
	return Sighting{kind, source, s.Frame, s.Label, newPlace(m, s.View, s.Gaze, s.Label), s.Fixations, s.Computed.Microseconds()}
}

func (s Sighting) String() string {
	if s.Event == Lost {
		return fmt.Sprintf("%s frame %d: lost %s, last seen %s", Printable(s.Source), s.Frame, Printable(s.Label), s.describe())
	}
	return fmt.Sprintf("%s frame %d: following %s %s, %.2f ms", Printable(s.Source), s.Frame, Printable(s.Label), s.describe(), float64(s.Micros)/1000)
}
