package controller

import (
	"image"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// Result is a finished search.
type Result struct {
	Frame    uint64 // the last one that it read
	View     View   // of that frame; View.Picture gives the answers' pixels
	Answers  []Answer
	Saccades int
	Stop     Stop
	Computed time.Duration // spent on glimpses and decisions
}

// Fixation is one step of a search. It is valid only during the call that it is
// passed to.
type Fixation struct {
	Frame    *camera.Frame
	View     View
	Index    int // the saccades before it
	Glimpse  *models.Glimpse
	Decision Decision
	Answer   Answer // had the search ended here
}

// Seeker runs searches with an eye. It belongs to one goroutine.
type Seeker struct {
	// Trace, if set, is told of every fixation.
	Trace func(Fixation)

	eye      *models.Eye
	search   *Search
	computed time.Duration
}

// NewSeeker returns a seeker. The eye stays the caller's to close.
func NewSeeker(eye *models.Eye, o Opts) (*Seeker, error) {
	search, err := NewSearch(eye.Manifest(), o)
	if err != nil {
		return nil, err
	}
	return &Seeker{eye: eye, search: search}, nil
}

// Search returns the seeker's present or last search.
func (s *Seeker) Search() *Search { return s.search }

// Picture searches one frame. The answers are in its pixels, and valid until the
// next search.
func (s *Seeker) Picture(f *camera.Frame) (Result, error) {
	if err := f.Check(); err != nil {
		return Result{}, err
	}
	view := View{Size: f.Size()}
	for next := s.begin(view, nil); ; {
		d, err := s.fixate(f, view, s.inside(next.Gaze, view.Size), next.Glance)
		if err != nil {
			return Result{}, err
		}
		if d.Action == Done {
			return s.result(f, view, d), nil
		}
		next = d.Prospect
	}
}

func (s *Seeker) begin(view View, expected *Answer) Prospect {
	s.computed = 0
	return Prospect{Gaze: s.search.Begin(view, expected)}
}

// inside returns the nearest gaze in the picture. For a pack of one scale that is
// a whole pixel, as interpolating would blur the fine detail that it reads.
func (s *Seeker) inside(g camera.Gaze, size image.Point) camera.Gaze {
	g.X, g.Y = min(max(g.X, 0), float64(size.X)), min(max(g.Y, 0), float64(size.Y))
	if s.search.opts.Rule == models.Scan {
		return g
	}
	return g.Rounded()
}

// fixate takes a glimpse and decides on a saccade or an end.
func (s *Seeker) fixate(f *camera.Frame, view View, gaze camera.Gaze, glance bool) (Decision, error) {
	start, index, look := time.Now(), s.search.Saccades(), s.eye.Fixate
	if glance {
		look = s.eye.Glance
	}
	glimpse, err := look(f, gaze)
	if err != nil {
		return Decision{}, err
	}
	d := s.search.Step(glimpse, view)
	if d.Action == Survey {
		if err := s.eye.Survey(f); err != nil {
			return Decision{}, err
		}
		d = s.search.Step(glimpse, view)
	}
	s.computed += time.Since(start)
	if s.Trace != nil {
		s.Trace(Fixation{f, view, index, glimpse, d, s.search.Answers()[0]})
	}
	return d, nil
}

func (s *Seeker) result(f *camera.Frame, view View, d Decision) Result {
	return Result{f.Seq, view, s.search.Answers(), s.search.Saccades(), d.Stop, s.computed}
}
