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

// Picture searches one frame from its middle. The answers are in its pixels, and
// valid until the next search.
func (s *Seeker) Picture(f *camera.Frame) (Result, error) {
	if err := f.Check(); err != nil {
		return Result{}, err
	}
	view := View{Size: f.Size()}
	s.reset()
	for gaze := s.middle(view.Size); ; {
		d, err := s.fixate(f, view, gaze)
		if err != nil {
			return Result{}, err
		}
		if d.Action == Done {
			return s.result(f, view, d), nil
		}
		gaze = inside(d.Gaze, view.Size)
	}
}

func (s *Seeker) reset() {
	s.search.Reset()
	s.computed = 0
}

// middle is the first gaze. A picture larger than the retina is scaled so that
// the retina spans its shorter side.
func (s *Seeker) middle(size image.Point) camera.Gaze {
	scale := max(1, float64(min(size.X, size.Y))/float64(s.eye.Manifest().Retina.Size))
	return camera.Gaze{X: float64(size.X) / 2, Y: float64(size.Y) / 2, Scale: scale}.Rounded()
}

// inside returns the nearest whole-pixel gaze in the picture.
func inside(g camera.Gaze, size image.Point) camera.Gaze {
	g.X, g.Y = min(max(g.X, 0), float64(size.X)), min(max(g.Y, 0), float64(size.Y))
	return g.Rounded()
}

// fixate takes a glimpse and decides on a saccade or an end.
func (s *Seeker) fixate(f *camera.Frame, view View, gaze camera.Gaze) (Decision, error) {
	start, index := time.Now(), s.search.Saccades()
	glimpse, err := s.eye.Fixate(f, gaze)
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
