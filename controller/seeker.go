package controller

import (
	"errors"
	"image"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/steer"
	"example.org/saccade/models"
)

// Result is a finished search.
type Result struct {
	Frame    uint64 // the last one that it read
	View     View   // of that frame, in whose pixels the answers' boxes are
	Answers  []Answer
	Saccades int
	Stop     search.Stop
	Computed time.Duration // spent on glimpses and decisions
}

// Fixation is one look at a frame.
type Fixation struct {
	Gaze   camera.Gaze // in the picture
	Stages Stages
	// Following marks a look that keeps a target, or confirms a find. The other fields are for those of a search.
	Following bool
	Index     int // the saccades before it
	Decision  search.Decision
	Guess     string // the label, had the search ended here; only with Seeker.Trace
}

// Stages is the time that fixations took, by stage.
type Stages struct{ Retina, Where, Fovea, What, Decision time.Duration }

// Add adds other fixations' times.
func (s *Stages) Add(t Stages) {
	*s = Stages{s.Retina + t.Retina, s.Where + t.Where, s.Fovea + t.Fovea, s.What + t.What, s.Decision + t.Decision}
}

// Total returns the sum of the stages.
func (s Stages) Total() time.Duration { return s.Retina + s.Where + s.Fovea + s.What + s.Decision }

// Seeker runs searches with a perception. It belongs to one goroutine.
type Seeker struct {
	// Trace gives each Fixation its Guess, which takes time.
	Trace bool

	perception models.Perception
	traits     *models.Traits
	given      Opts // unlike the search's, any goroutine may read them
	search     *search.Search

	fixations []Fixation    // of the last Picture
	computed  time.Duration // in the present search
	lapped    time.Time
}

// NewSeeker returns a seeker. The perception stays the caller's to close.
func NewSeeker(p models.Perception, o Opts) (*Seeker, error) {
	s, err := search.New(p, o)
	if err != nil {
		return nil, err
	}
	return &Seeker{perception: p, traits: p.Traits(), given: o, search: s}, nil
}

// OpenSeeker returns a seeker with a new eye of a pack's. The caller closes that.
func OpenSeeker(pack *models.Pack, runtime models.Runtime, o Opts) (*Seeker, error) {
	eye, err := pack.Open(runtime)
	if err != nil {
		return nil, err
	}
	s, err := NewSeeker(eye, o)
	if err != nil {
		return nil, errors.Join(err, eye.Close())
	}
	return s, nil
}

// Eye returns the seeker's perception if that is a pack's, and else nil.
func (s *Seeker) Eye() *models.Eye {
	eye, _ := s.perception.(*models.Eye)
	return eye
}

// Pack returns the pack of Eye, if there is one.
func (s *Seeker) Pack() *models.Pack {
	if s.Eye() == nil {
		return nil
	}
	return s.Eye().Pack()
}

// Traits returns those of the seeker's perception.
func (s *Seeker) Traits() *models.Traits { return s.traits }

// Opts returns the seeker's options, as any Find command has left them.
func (s *Seeker) Opts() Opts { return s.search.Opts() }

// CanFind reports whether the seeker can be told to look for one label.
func (s *Seeker) CanFind() bool {
	_, err := s.searchFor(s.traits.Labels[0])
	return err == nil
}

func (s *Seeker) searchFor(label string) (*search.Search, error) {
	o := s.given
	o.Find = label
	return search.New(s.traits, o)
}

// Search returns the seeker's present or last search.
func (s *Seeker) Search() *search.Search { return s.search }

// Picture searches one frame. The answers are in its pixels, and valid until the
// next search.
func (s *Seeker) Picture(f *camera.Frame) (Result, error) {
	if err := f.Check(); err != nil {
		return Result{}, err
	}
	view := View{Size: f.Size()}
	s.fixations = s.fixations[:0]
	for next := s.begin(view, nil); ; {
		x, err := s.step(f, view, s.inside(next.Gaze, view.Size), next.Glance, nil)
		if err != nil {
			return Result{}, err
		}
		s.fixations, next = append(s.fixations, x), x.Decision.Prospect
		if x.Decision.Action == search.Done {
			return s.result(f, view, x.Decision.Stop), nil
		}
	}
}

// Fixations returns those of the last Picture, which are valid until the next.
func (s *Seeker) Fixations() []Fixation { return s.fixations }

func (s *Seeker) begin(view View, expected *Answer) search.Prospect {
	s.computed = 0
	return search.Prospect{Gaze: s.search.Begin(view, expected)}
}

// step is one turn of a search: a glimpse at a gaze in the picture, and a decision on what comes next.
func (s *Seeker) step(f *camera.Frame, view View, gaze camera.Gaze, glance bool, ignored steer.Overlays) (Fixation, error) {
	x := Fixation{Gaze: gaze, Index: s.search.Saccades()}
	for {
		glimpse, err := s.glimpse(f, &x, glance, ignored)
		if err != nil {
			return x, err
		}
		x.Decision = s.search.Step(glimpse, view)
		x.Stages.Decision += s.lap()
		if x.Decision.Action != search.Survey {
			break
		}
		glance = true // the fovea has left doubts, so Where looks too
	}
	s.computed += x.Stages.Total()
	if s.Trace {
		x.Guess = s.search.Answers()[0].Guess
	}
	return x, nil
}

// glimpse runs Where, for a glance, or else What at a fixation's gaze, and notes the time in its stages.
func (s *Seeker) glimpse(f *camera.Frame, x *Fixation, glance bool, ignored steer.Overlays) (g *models.Glimpse, err error) {
	s.lap()
	if glance {
		if g, err = s.perception.Glance(f, x.Gaze); err == nil {
			x.Stages.Retina, x.Stages.Where = g.Sampling, s.lap()-g.Sampling
		}
	} else if g, err = s.perception.Fixate(f, x.Gaze); err == nil {
		ignored.Hide(g, s.traits)
		x.Stages.Fovea, x.Stages.What = g.Sampling, s.lap()-g.Sampling
	}
	return g, err
}

// lap returns the time since its last call. It is only for reports: no decision depends on it.
func (s *Seeker) lap() time.Duration {
	before := s.lapped
	s.lapped = time.Now()
	return s.lapped.Sub(before)
}

// inside returns the nearest gaze in the picture. In a search at one scale that is
// a whole pixel, as interpolating would blur the fine detail that it reads.
func (s *Seeker) inside(g camera.Gaze, size image.Point) camera.Gaze {
	g.X, g.Y = min(max(g.X, 0), float64(size.X)), min(max(g.Y, 0), float64(size.Y))
	if s.given.AnySize() {
		return g
	}
	return g.Rounded()
}

func (s *Seeker) result(f *camera.Frame, view View, stop search.Stop) Result {
	return Result{f.Seq, view, s.search.Answers(), s.search.Saccades(), stop, s.computed}
}
