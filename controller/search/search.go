// Package search decides where to look next in a picture, and when to answer.
//
// A [Search] takes glimpses and gives saccades or answers, and touches no clock, device or
// network. It keeps a belief over where targets are, and goes on while a saccade promises
// enough information. Where makes proposals: places that are worth a look. What looks at
// one and makes it a [Candidate], and the rule weighs each candidate's clues.
//
// The scan rule covers pictures and targets of any size: scan.go, tiles.go and reading.go.
// The others are for the paper's display, at one scale: memoryless.go is the paper's own,
// and belief.go adds a memory, for a single target or for several.
package search

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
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

// Action is what a search wants next.
type Action int

const (
	// Survey asks for the periphery at the same gaze: a glance there, or the glimpse after Eye.Survey.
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

// Decision is the outcome of one step. (A models.Decision is the settings that lead to it.)
type Decision struct {
	Action Action
	Stop   Stop // when Done
	Prospect
}

// Prospect is the best saccade on offer, and what it promises.
type Prospect struct {
	Gaze camera.Gaze // in the world
	// Glance asks for the periphery alone, as from Perception.Glance.
	Glance bool
	// Now is the probability of answering correctly at once, and Next that after
	// the saccade. Next is 0 when there is none to consider.
	Now, Next float64
}

// Gain returns the saccade's expected information gain in nats (eq. 8).
func (p Prospect) Gain() float64 { return math.Log(p.Next) - math.Log(p.Now) }

// rule is a way to remember glimpses, and to pick the next.
type rule interface {
	// begin forgets everything, and returns the first gaze.
	begin(v world.View, expected *Answer) camera.Gaze
	// read takes in a glimpse's fovea, and survey then its periphery.
	read(g *models.Glimpse, v world.View)
	survey(g *models.Glimpse, v world.View)
	// wantsSurvey reports whether the periphery could change what comes next.
	wantsSurvey(last bool) bool
	prospect() Prospect
	// commit notes that a saccade is being made.
	commit(to camera.Gaze)
	// answers fills an empty slice with at least one.
	answers(to []Answer) []Answer
	posterior() Posterior
}

// Search is the state of one search. The same glimpses always give the same
// decisions, and once warm it does not allocate.
type Search struct {
	traits    *models.Traits
	opts      Opts
	view      world.View // of the last glimpse
	rule      rule
	saccades  int
	budget    int
	surveying bool // the present glimpse's fovea has been read
	results   []Answer
}

// New returns a search for the glimpses of a perception.
func New(p models.Described, o Opts) (*Search, error) {
	t := new(*p.Traits())
	t.Decision = o.Decision
	if err := errors.Join(t.Check(), o.Sizes.check()); err != nil {
		return nil, err
	}
	find := slices.Index(t.Labels, o.Find)
	if o.Find != "" && find < 0 {
		return nil, fmt.Errorf("pack %s has no label %q; it has %s", t.Name, o.Find, strings.Join(t.Labels, ", "))
	}
	s := &Search{traits: t, opts: o}
	switch picky := o.All || o.Find != ""; {
	case o.AnySize():
		s.rule = &scan{traits: t, opts: o, find: find}
	case o.Sizes != Sizes{}:
		return nil, fmt.Errorf("pack %s reads targets of one size only, so it takes no range of sizes", t.Name)
	case o.Remembers() && picky:
		s.rule = &several{traits: t, evidence: o.Evidence, all: o.All, find: find}
	case o.Remembers():
		s.rule = &single{traits: t, evidence: o.Evidence, chances: make([]float64, len(t.Labels))}
	case picky:
		return nil, fmt.Errorf("pack %s assumes exactly one target, so it cannot list all or find one among others", t.Name)
	default:
		s.rule = newMemoryless(t)
	}
	return s, nil
}

// Opts returns the search's options.
func (s *Search) Opts() Opts { return s.opts }

// Begin starts a search of the picture that v places in the world, and returns the
// gaze for its first glimpse. It looks first where a target is expected, unless
// that is nil. One with no Guess may have any label.
func (s *Search) Begin(v world.View, expected *Answer) camera.Gaze {
	first := s.rule.begin(v, expected)
	s.view, s.saccades, s.surveying, s.budget = v, 0, false, s.opts.MaxSaccades
	if scan, ok := s.rule.(*scan); ok && s.budget == models.AsNeeded {
		s.budget = scan.budget
	}
	return first
}

// firstGaze is where a search at one scale starts.
func firstGaze(t *models.Traits, v world.View, expected *Answer) camera.Gaze {
	if expected != nil {
		return expected.Gaze
	}
	return v.World(Middle(t, v.Size))
}

// Middle returns the gaze in the middle of a picture at which the retina spans its shorter
// side. It never enlarges a small picture.
func Middle(t *models.Traits, size image.Point) camera.Gaze {
	scale := max(1, float64(min(size.X, size.Y))/float64(t.RetinaSize))
	return camera.Gaze{X: float64(size.X) / 2, Y: float64(size.Y) / 2, Scale: scale}.Rounded()
}

// Saccades returns how many have been asked for.
func (s *Search) Saccades() int { return s.saccades }

// Step takes in a glimpse of the picture that v places in the world.
func (s *Search) Step(g *models.Glimpse, v world.View) Decision {
	s.view = v
	if !s.surveying && len(g.Labels) > 0 {
		s.rule.read(g, v)
	}
	last := s.saccades >= s.budget
	if s.surveying = !g.Surveyed() && s.rule.wantsSurvey(last); s.surveying {
		return Decision{Action: Survey}
	}
	if g.Surveyed() {
		s.rule.survey(g, v)
	}
	d := Decision{Action: Done, Prospect: s.rule.prospect()}
	wanted := s.opts.Forced || d.Gain() > s.opts.Cost
	switch {
	case last && (wanted || d.Next == 0):
		d.Stop = StopBudget
	case wanted:
		d.Action = Saccade
		s.rule.commit(d.Gaze)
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
	s.results = s.rule.answers(s.results[:0])
	for i, a := range s.results {
		s.results[i].Place = a.In(s.view, s.traits, a.Guess)
	}
	return s.results
}

// Posterior returns what the search believes.
func (s *Search) Posterior() Posterior { return s.rule.posterior() }

// Belief returns the posterior's Sites and Unread.
func (s *Search) Belief() (sites []Site, elsewhere float64) {
	p := s.Posterior()
	return p.Sites, p.Unread
}
