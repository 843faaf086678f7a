package search

import (
	"math"
	"slices"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

// newSearch returns a search for glimpses that the test writes itself.
func newSearch(rule models.Rule, change func(*Opts)) *Search {
	m := &models.Manifest{
		Labels: []string{"a", "b"}, TargetHeight: 20, Retina: retina.PaperOpts, Motor: retina.PaperOpts.Grid, Fovea: fovea.DefaultOpts,
		What: models.What{NoTarget: true, Reach: 6, Temperature: 1}, Where: models.Where{Meaning: models.Location, OffsetUnit: 1},
		Decision: models.Decision{
			Rule: rule, Policy: models.Max, MaxSaccades: 10, Cost: 0.01, Evidence: models.Evidence{Clues: models.Clues{What: 1}, Accuracy: 0.95, Found: 0.5},
		},
	}
	if rule == models.Memoryless {
		m.Where.Meaning = models.Accuracy
	}
	o := Opts{Decision: m.Decision}
	if change != nil {
		change(&o)
	}
	s := must.Get(New(m, o))
	s.Begin(world.View{}, nil)
	return s
}

// thing is something on the x axis: how it looks from afar, and from close by.
type thing struct{ x, odds, presence, b float64 }

func glimpseOf(things []thing, gaze camera.Gaze) *models.Glimpse {
	g := &models.Glimpse{Gaze: gaze, Labels: []float64{0.5, 0.5}, Presence: -9, Map: make([]float64, 240)}
	for _, t := range things {
		offset := camera.Offset{X: t.x - gaze.X}
		if g.Peaks = append(g.Peaks, models.Peak{Offset: offset, Odds: t.odds}); offset.Length() < 4 {
			g.Labels, g.Presence, g.Offset = []float64{1 - t.b, t.b}, t.presence, offset
		}
	}
	return g
}

// explore returns the x of every saccade, and how the search ended.
func explore(s *Search, things ...thing) (path []float64, stop Stop) {
	for gaze := (camera.Gaze{Scale: 1}); ; {
		d := s.Step(glimpseOf(things, gaze), world.View{})
		if d.Action == Done {
			return path, d.Stop
		}
		gaze, path = d.Gaze, append(path, math.Round(d.Gaze.X))
	}
}

func checkPath(t *testing.T, got []float64, want ...float64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("saccades to %v, want %v", got, want)
	}
}

func TestBeliefRecoversFromALureAndNeverGoesBack(t *testing.T) {
	s := newSearch(models.Belief, nil)
	path, _ := explore(s, thing{x: 40, odds: 50, presence: -8, b: 0.5}, thing{x: -40, odds: 2, presence: 9, b: 0.99})
	checkPath(t, path, 40, -40)
	if a := s.Answers()[0]; !a.Found || a.Guess != "b" || a.Gaze.X != -40 || math.Abs(a.Confidence-0.99) > 0.005 {
		t.Errorf("%+v", a)
	}
}

func TestBeliefSaysNothingAndSkipsPlacesNotWorthTheCost(t *testing.T) {
	s := newSearch(models.Belief, nil)
	path, stop := explore(s, thing{x: 20, odds: 0.2, presence: -8, b: 0.5}, thing{x: -30, odds: 0.002, presence: -8, b: 0.5})
	checkPath(t, path, 20)
	if a := s.Answers()[0]; a.Found || a.Confidence > 0.01 || stop != StopGain {
		t.Errorf("%+v, stop %s", a, stop)
	}
}

func TestLookingAgainAtTheSamePixelsAddsNoEvidence(t *testing.T) {
	s, things := newSearch(models.Belief, func(o *Opts) { o.Forced = true }), []thing{{x: 0, odds: 1, presence: 1, b: 0.7}}
	s.Step(glimpseOf(things, camera.Gaze{Scale: 1}), world.View{})
	once := s.Answers()[0].Confidence
	for _, x := range []float64{0, 0, 1, -1, 2, -2} {
		s.Step(glimpseOf(things, camera.Gaze{X: x, Scale: 1}), world.View{})
	}
	if often := s.Answers()[0].Confidence; math.Abs(often-once) > 1e-9 {
		t.Errorf("confidence went from %.3f to %.3f", once, often)
	}
}

func TestASureFoveaNeedsNoPeriphery(t *testing.T) {
	for presence, want := range map[float64]Action{12: Done, 2: Survey} {
		g := &models.Glimpse{Gaze: camera.Gaze{Scale: 1}, Labels: []float64{1, 0}, Presence: presence}
		if d := newSearch(models.Belief, nil).Step(g, world.View{}); d.Action != want {
			t.Errorf("at log odds %g: action %d", presence, d.Action)
		}
	}
}

func TestBudgetAndExhaustion(t *testing.T) {
	lures := []thing{{x: 20, odds: 5, presence: -9, b: 0.5}, {x: -20, odds: 4, presence: -9, b: 0.5}}
	path, stop := explore(newSearch(models.Belief, func(o *Opts) { o.MaxSaccades = 1 }), lures...)
	if checkPath(t, path, 20); stop != StopBudget {
		t.Errorf("stop %s", stop)
	}
	if _, stop := explore(newSearch(models.Belief, nil), lures...); stop != StopExhausted {
		t.Errorf("stop %s", stop)
	}
	if path, _ := explore(newSearch(models.Belief, func(o *Opts) { o.Forced = true }), lures...); len(path) != 10 {
		t.Errorf("%d forced saccades", len(path))
	}
}

func TestAPlaceOutOfReachIsAskedForOnce(t *testing.T) {
	s, asked := newSearch(models.Belief, nil), 0
	things := []thing{{x: 3.5, odds: 5, presence: 2, b: 0.6}, {x: 40, odds: 5}}
	for s.Step(glimpseOf(things, camera.Gaze{Scale: 1}), world.View{}).Action == Saccade {
		asked++
	}
	if asked != 2 {
		t.Errorf("%d saccades for two places", asked)
	}
}

func TestAllAndFind(t *testing.T) {
	things := []thing{
		{x: 30, odds: 1e4, presence: 9, b: 0.001}, {x: 39, odds: 100, presence: 3, b: 0.9}, // one target, and its own edge
		{x: -30, odds: 50, presence: 8, b: 0.999},
	}
	s := newSearch(models.Belief, func(o *Opts) { o.All = true })
	explore(s, things...)
	if a := s.Answers(); len(a) != 2 || a[0].Guess != "a" || a[1].Guess != "b" || a[1].Confidence < 0.99 {
		t.Errorf("all: %+v", a)
	}
	s = newSearch(models.Belief, func(o *Opts) { o.Find = "a" })
	path, _ := explore(s, things...)
	checkPath(t, path, 30)
	s = newSearch(models.Belief, func(o *Opts) { o.Find = "b" })
	explore(s, things...)
	if a := s.Answers(); len(a) != 1 || !a[0].Found || a[0].Gaze.X != -30 {
		t.Errorf("find b: %+v", a)
	}
	s.Begin(world.View{}, nil)
	explore(s, things[0])
	if a := s.Answers(); a[0].Found {
		t.Errorf("find b where there is only a: %+v", a)
	}
}

func TestMemorylessRuleIsThePapers(t *testing.T) {
	motor := retina.PaperOpts.Grid
	const near, far = 4 * 24, 8*24 + 6 // straight down, and to the right
	step := func(what float64, change func(*Opts)) Decision {
		g := &models.Glimpse{Gaze: camera.Gaze{Scale: 1}, Labels: []float64{what, 1 - what}, Presence: math.Inf(1), Map: make([]float64, 240)}
		g.Map[near], g.Map[far] = 0.8, 0.8-1e-9
		return newSearch(models.Memoryless, change).Step(g, world.View{})
	}
	goesTo := func(name string, d Decision, want camera.Offset) {
		t.Helper()
		if d.Action != Saccade || math.Hypot(d.Gaze.X-want.X, d.Gaze.Y-want.Y) > 1e-3 {
			t.Errorf("%s: %+v, want a saccade of %v", name, d, want)
		}
	}
	goesTo("eq. 5", step(0.6, nil), motor.Offset(near))
	goesTo("eq. 4", step(0.6, func(o *Opts) { o.PriorExponent = 2 }), motor.Offset(far))
	goesTo("eq. 6", step(0.6, func(o *Opts) { o.Policy = models.Mean }), retina.Polar(motor.Radius(6), math.Pi/4))
	if d := step(0.9, nil); d.Action != Done || d.Stop != StopGain || math.Abs(d.Gain()-math.Log(0.8/0.9)) > 1e-9 {
		t.Errorf("eq. 8: %+v", d)
	}
}
