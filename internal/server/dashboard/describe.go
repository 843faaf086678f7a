package dashboard

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/controller/search"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/models"
)

// description is a snapshot as the page draws it, in the pixels of its frame.
type description struct {
	ID      uint64           `json:"id"`
	Frame   uint64           `json:"frame"`
	Width   int              `json:"width"`
	Height  int              `json:"height"`
	Targets []monitor.Target `json:"targets"`

	Path     []point         `json:"path"`
	Next     *point          `json:"next"`
	Steps    []step          `json:"steps"`
	Saccades int             `json:"saccades"`
	Cost     float64         `json:"cost"`
	Stop     controller.Stop `json:"stop,omitempty"`
	Belief   *belief         `json:"belief"`
	Glimpse  *glimpse        `json:"glimpse"`
	JPEG     []byte          `json:"jpeg"`

	// What else the page needs to tell of a search in words.
	Rule    models.Rule     `json:"rule"`
	All     bool            `json:"all"`
	Find    string          `json:"find"`
	Guesses []guess         `json:"guesses"` // the answers, had it ended here
	Answers []events.Answer `json:"answers"`
	Truth   []string        `json:"truth"`
}

type guess struct {
	Found      bool    `json:"found"`
	Label      string  `json:"label"`
	Confidence float64 `json:"confidence"`
	Presence   float64 `json:"presence"`
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func pointOf(g camera.Gaze) point { return point{events.Round(g.X, 1), events.Round(g.Y, 1)} }

// share rounds a probability.
func share(p float64) float64 { return events.Round(p, 4) }

type step struct {
	Now  float64  `json:"now"`
	Next float64  `json:"next"`
	Gain *float64 `json:"gain"`
}

func describe(id uint64, shot *snapshot) description {
	d := description{
		ID: id, Frame: shot.frame.Seq, Width: shot.view.Size.X, Height: shot.view.Size.Y, Targets: shot.targets, Path: []point{}, Steps: []step{},
		Saccades: shot.saccades, Cost: shot.opts.Cost, Stop: shot.decision.Stop, Belief: beliefOf(shot),
		Rule: shot.opts.Rule, All: shot.opts.All, Find: shot.opts.Find, Guesses: []guess{}, Answers: append([]events.Answer{}, shot.answers...), Truth: []string{},
	}
	for _, a := range shot.best {
		d.Guesses = append(d.Guesses, guess{a.Found, a.Guess, share(a.Confidence), share(a.Presence)})
	}
	for _, target := range shot.truth {
		d.Truth = append(d.Truth, target.Label)
	}
	for _, gaze := range shot.path {
		d.Path = append(d.Path, pointOf(shot.view.Picture(gaze)))
	}
	if shot.decision.Action == controller.Saccade {
		d.Next = new(pointOf(shot.view.Picture(shot.decision.Gaze)))
	}
	for _, p := range shot.steps {
		s := step{Now: share(p.Now), Next: share(min(p.Next, 1))}
		if p.Now > 0 && p.Next > 0 {
			s.Gain = new(events.Round(p.Gain(), 4))
		}
		d.Steps = append(d.Steps, s)
	}
	return d
}

type glimpse struct {
	Gaze       point         `json:"gaze"`
	FoveaSize  float64       `json:"fovea_size"`
	RetinaSize float64       `json:"retina_size"`
	Labels     []labelChance `json:"labels"`
	Presence   *float64      `json:"presence"` // nil for a What that always sees a target
	Where      polarMap      `json:"where"`
	Fovea      []byte        `json:"fovea"`
	Retina     []byte        `json:"retina"`
}

type labelChance struct {
	Label  string  `json:"label"`
	Chance float64 `json:"chance"`
}

// polarMap has each ring's outer edge after the first one's inner, and the angle of each ring's first cell.
type polarMap struct {
	Meaning  models.Meaning `json:"meaning"`
	Edges    []float64      `json:"edges"`
	Angles   []float64      `json:"angles"`
	Azimuths int            `json:"azimuths"`
	Cells    []float64      `json:"cells"`
}

func describeGlimpse(m *models.Manifest, taken *models.Glimpse) *glimpse {
	g := &glimpse{
		Gaze: pointOf(taken.Gaze), FoveaSize: float64(m.Fovea.Size) * taken.Gaze.Scale, RetinaSize: float64(m.Retina.Size) * taken.Gaze.Scale,
		Where: polarMap{Meaning: m.Where.Meaning, Azimuths: m.Motor.Azimuths, Edges: []float64{0}},
	}
	for i, chance := range taken.Labels {
		g.Labels = append(g.Labels, labelChance{m.Labels[i], share(chance)})
	}
	if !math.IsInf(taken.Presence, 1) {
		g.Presence = new(share(search.Chance(taken.Presence)))
	}
	for ring := range m.Motor.Rings {
		g.Where.Edges = append(g.Where.Edges, events.Round(m.Motor.Radius(float64(ring)+0.5), 2))
		g.Where.Angles = append(g.Where.Angles, events.Round(m.Motor.Angle(ring*m.Motor.Azimuths), 4))
	}
	for _, value := range taken.Map {
		g.Where.Cells = append(g.Where.Cells, share(value))
	}
	return g
}

const maxSites = 12

// belief holds probabilities. Those that a rule does not keep are nil.
type belief struct {
	Sites     []site   `json:"sites"` // the likeliest first
	Elsewhere *float64 `json:"elsewhere"`
	Absent    *float64 `json:"absent"`
}

type site struct {
	point
	Size   float64 `json:"size"`
	Label  string  `json:"label"`
	Chance float64 `json:"chance"`
}

// beliefOf returns nil under the memoryless rule, which takes it for granted that a target is there.
func beliefOf(shot *snapshot) *belief {
	if !shot.opts.Remembers() {
		return nil
	}
	b, manifest := &belief{Sites: []site{}}, shot.pack.Manifest()
	add := func(at camera.Gaze, label string, chance float64) {
		at = shot.view.Picture(at)
		b.Sites = append(b.Sites, site{pointOf(at), events.Round(at.Scale*manifest.TargetHeight, 1), label, chance})
	}
	if len(shot.posterior.Sites) == 0 { // the search tells only of its best answers
		for _, a := range shot.best {
			add(a.Gaze, a.Guess, share(a.Presence))
		}
		return b
	}
	b.Elsewhere = new(share(shot.posterior.Elsewhere))
	if absent := shot.posterior.Absent; absent != nil {
		b.Absent = new(share(*absent))
	}
	for _, s := range shot.posterior.Sites {
		add(s.Gaze, manifest.Labels[floats.MaxIdx(s.Labels)], share(s.Chance))
	}
	slices.SortStableFunc(b.Sites, func(a, b site) int { return cmp.Compare(b.Chance, a.Chance) })
	b.Sites = b.Sites[:min(len(b.Sites), maxSites)]
	return b
}
