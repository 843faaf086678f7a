package controller

import (
	"errors"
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
	Stages   Stages
	// Following marks a look that keeps a target, or tries a find: its Answer is that
	// target, and it has no Index or Decision. Only an Observer is told of these.
	Following bool
}

// Seeker runs searches with an eye. It belongs to one goroutine.
type Seeker struct {
	// Trace, if set, is told of every fixation.
	Trace func(Fixation)

	pack     *models.Pack // nil unless from OpenSeeker
	eye      *models.Eye
	search   *Search
	opts     Opts // as given; unlike the search's, any goroutine may read them
	watch    *stopwatch
	computed time.Duration
}

// NewSeeker returns a seeker. The eye stays the caller's to close.
func NewSeeker(eye *models.Eye, o Opts) (*Seeker, error) {
	search, err := NewSearch(eye.Manifest(), o)
	if err != nil {
		return nil, err
	}
	return &Seeker{eye: eye, search: search, opts: o, watch: new(stopwatch)}, nil
}

// OpenSeeker returns a seeker with an eye of its own, which the caller closes. Such a
// seeker knows its pack, as a recording needs, and times its networks apart.
func OpenSeeker(pack *models.Pack, runtime models.Runtime, o Opts) (*Seeker, error) {
	watch := new(stopwatch)
	eye, err := pack.Open(watch.timed(runtime))
	if err != nil {
		return nil, err
	}
	s, err := NewSeeker(eye, o)
	if err != nil {
		return nil, errors.Join(err, eye.Close())
	}
	s.pack, s.watch = pack, watch
	return s, nil
}

// Pack returns the pack that was given to OpenSeeker, else nil.
func (s *Seeker) Pack() *models.Pack { return s.pack }

// Eye returns the seeker's eye.
func (s *Seeker) Eye() *models.Eye { return s.eye }

// Opts returns the seeker's options, as any Find command has left them.
func (s *Seeker) Opts() Opts { return s.search.opts }

// CanFind reports whether the seeker can be told to look for one label.
func (s *Seeker) CanFind() bool {
	_, err := s.searchFor(s.eye.Manifest().Labels[0])
	return err == nil
}

func (s *Seeker) searchFor(label string) (*Search, error) {
	o := s.opts
	o.Find = label
	return NewSearch(s.eye.Manifest(), o)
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
		x, err := s.fixate(f, view, s.inside(next.Gaze, view.Size), next.Glance, nil)
		if err != nil {
			return Result{}, err
		}
		if x.Decision.Action == Done {
			return s.result(f, view, x.Decision), nil
		}
		next = x.Decision.Prospect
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

// glimpse begins a fixation.
func (s *Seeker) glimpse(f *camera.Frame, view View, gaze camera.Gaze, glance bool, ignored overlays) (x Fixation, err error) {
	x.Frame, x.View = f, view
	if s.watch.lap(); glance {
		x.Glimpse, err = s.eye.Glance(f, gaze)
		x.Stages.Retina, x.Stages.Where = s.watch.split()
	} else {
		if x.Glimpse, err = s.eye.Fixate(f, gaze); err == nil {
			ignored.hide(x.Glimpse, s.eye.Manifest())
		}
		x.Stages.Fovea, x.Stages.What = s.watch.split()
	}
	return x, err
}

// fixate takes a glimpse and decides on a saccade or an end. It leaves the Answer,
// which costs time, to whoever wants it.
func (s *Seeker) fixate(f *camera.Frame, view View, gaze camera.Gaze, glance bool, ignored overlays) (Fixation, error) {
	x, err := s.glimpse(f, view, gaze, glance, ignored)
	if err != nil {
		return x, err
	}
	x.Index = s.search.Saccades()
	x.Decision = s.search.Step(x.Glimpse, view)
	if x.Stages.Decision = s.watch.lap(); x.Decision.Action == Survey {
		if err := s.eye.Survey(f); err != nil {
			return x, err
		}
		x.Stages.Retina, x.Stages.Where = s.watch.split()
		x.Decision = s.search.Step(x.Glimpse, view)
		x.Stages.Decision += s.watch.lap()
	}
	if s.computed += x.Stages.Total(); s.Trace != nil {
		x.Answer = s.search.Answers()[0]
		s.Trace(x)
	}
	return x, nil
}

func (s *Seeker) result(f *camera.Frame, view View, d Decision) Result {
	return Result{f.Seq, view, s.search.Answers(), s.search.Saccades(), d.Stop, s.computed}
}
