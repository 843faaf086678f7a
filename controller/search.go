// Package controller decides where to look next and when to answer.
//
// Search is the decision step: it takes glimpses and gives saccades or answers,
// and touches no clock, device or model. Seeker runs it on pictures with an eye,
// and Loop runs that on a camera and a head.
package controller

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// Opts says what a search is for and when it stops.
type Opts struct {
	models.Decision
	All  bool   // report every target, not only the likeliest
	Find string // unless empty, the one label to look for among others
	// Sizes narrows the heights that the scan rule looks for, which makes it cheaper.
	Sizes Sizes
}

// DefaultOpts returns the settings that come with a pack.
func DefaultOpts(m *models.Manifest) Opts { return Opts{Decision: m.Decision} }

// Action is what a search wants next.
type Action int

const (
	// Survey asks for the same glimpse again, completed with the periphery.
	Survey Action = iota
	// Saccade asks for a glimpse at Decision.Gaze.
	Saccade
	// Done ends the search; Search.Answers has the result.
	Done
)

// Stop says why a search ended.
type Stop string

// The reasons for ending.
const (
	StopGain      Stop = "gain"      // no saccade was worth its cost
	StopBudget    Stop = "budget"    // all saccades were spent
	StopExhausted Stop = "exhausted" // nowhere was left to look
)

// Decision is the outcome of one step.
type Decision struct {
	Action Action
	Stop   Stop // when Done
	Prospect
}

// Prospect is the best saccade on offer.
type Prospect struct {
	Gaze camera.Gaze // in the world
	// Glance asks for the periphery alone, as from Eye.Glance.
	Glance bool
	// Now is the probability of answering correctly at once, and Next that after
	// the saccade. Next is 0 when there is none to consider.
	Now, Next float64
}

// Gain returns the saccade's expected information gain in nats (eq. 8).
func (p Prospect) Gain() float64 { return math.Log(p.Next) - math.Log(p.Now) }

// Answer is what a search believes of one target, or that there is none.
type Answer struct {
	Found      bool
	Guess      string      // the best label, even when not Found
	Confidence float64     // the probability that a target with that label is there
	Presence   float64     // the probability that a target has been seen at all
	Gaze       camera.Gaze // the target's centre, in the world

	what, where float64   // each network's log odds for it
	labels      []float64 // valid as long as the answer
}

// mind is what a search remembers between glimpses.
type mind interface {
	// begin forgets everything, and returns the first gaze.
	begin(v View, expected *Answer) camera.Gaze
	// read takes in a glimpse's fovea, and survey then its periphery.
	read(g *models.Glimpse, v View)
	survey(g *models.Glimpse, v View)
	// wantsSurvey reports whether the periphery could change what comes next.
	wantsSurvey(last bool) bool
	prospect() Prospect
	// commit notes that a saccade is being made.
	commit(to camera.Gaze)
	// answers appends at least one.
	answers(to []Answer) []Answer
}

// Search is the state of one search. The same glimpses always give the same
// decisions, and once warm it does not allocate.
type Search struct {
	opts      Opts
	mind      mind
	saccades  int
	budget    int
	surveying bool // the present glimpse's fovea has been read
	results   []Answer
}

// NewSearch returns a search for the glimpses of the pack with manifest m.
func NewSearch(m *models.Manifest, o Opts) (*Search, error) {
	withOpts := *m
	withOpts.Decision = o.Decision
	if err := errors.Join(withOpts.Check(), o.Sizes.check()); err != nil {
		return nil, err
	}
	if o.Find != "" && !slices.Contains(m.Labels, o.Find) {
		return nil, fmt.Errorf("pack %s has no label %q; it has %s", m.Name, o.Find, strings.Join(m.Labels, ", "))
	}
	s := &Search{opts: o}
	switch {
	case o.Rule == models.Scan:
		s.mind = &scan{manifest: &withOpts, opts: o, find: slices.Index(m.Labels, o.Find)}
	case o.Sizes != Sizes{}:
		return nil, fmt.Errorf("pack %s reads targets of one size only, so it takes no range of sizes", m.Name)
	case o.Rule == models.Belief && (o.All || o.Find != ""):
		s.mind = &several{belief: newBelief(m, o.Decision), all: o.All, find: slices.Index(m.Labels, o.Find)}
	case o.Rule == models.Belief:
		s.mind = &single{belief: newBelief(m, o.Decision), chances: make([]float64, len(m.Labels))}
	case o.All || o.Find != "":
		return nil, fmt.Errorf("pack %s assumes exactly one target, so it cannot list all or find one among others", m.Name)
	default:
		s.mind = newMemoryless(m, o.Decision)
	}
	return s, nil
}

// Begin starts a search of the picture that v places in the world, and returns the
// gaze for its first glimpse. It looks first where a target is expected, unless
// that is nil. One with no Guess may have any label.
func (s *Search) Begin(v View, expected *Answer) camera.Gaze {
	first := s.mind.begin(v, expected)
	s.saccades, s.surveying, s.budget = 0, false, s.opts.MaxSaccades
	if scan, ok := s.mind.(*scan); ok && s.budget == models.AsNeeded {
		s.budget = scan.budget
	}
	return first
}

// firstGaze is where a search at one scale starts.
func firstGaze(m *models.Manifest, v View, expected *Answer) camera.Gaze {
	if expected != nil {
		return expected.Gaze
	}
	return v.World(middle(m, v.Size))
}

// middle is the gaze at which the retina spans a picture's shorter side, or at
// scale 1 more.
func middle(m *models.Manifest, size image.Point) camera.Gaze {
	scale := max(1, float64(min(size.X, size.Y))/float64(m.Retina.Size))
	return camera.Gaze{X: float64(size.X) / 2, Y: float64(size.Y) / 2, Scale: scale}.Rounded()
}

// Saccades returns how many have been asked for.
func (s *Search) Saccades() int { return s.saccades }

// Step takes in a glimpse of the picture that v places in the world.
func (s *Search) Step(g *models.Glimpse, v View) Decision {
	if !s.surveying && len(g.Labels) > 0 {
		s.mind.read(g, v)
	}
	last := s.saccades >= s.budget
	if s.surveying = !g.Surveyed() && s.mind.wantsSurvey(last); s.surveying {
		return Decision{Action: Survey}
	}
	if g.Surveyed() {
		s.mind.survey(g, v)
	}
	d := Decision{Action: Done, Prospect: s.mind.prospect()}
	wanted := s.opts.Forced || d.Gain() > s.opts.Cost
	switch {
	case last && (wanted || d.Next == 0):
		d.Stop = StopBudget
	case wanted:
		d.Action = Saccade
		s.mind.commit(d.Gaze)
		s.saccades++
	case d.Next == 0:
		d.Stop = StopExhausted
	default:
		d.Stop = StopGain
	}
	return d
}

// Answers returns the best answer so far; with Opts.All, one for each target, or
// one that is not Found. They are valid until the next call.
func (s *Search) Answers() []Answer {
	s.results = s.mind.answers(s.results[:0])
	return s.results
}
