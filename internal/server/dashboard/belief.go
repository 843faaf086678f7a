package dashboard

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
)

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
func beliefOf(m *moment) *belief {
	if !m.opts.Remembers() {
		return nil
	}
	b, manifest := &belief{Sites: []site{}}, m.pack.Manifest()
	add := func(at camera.Gaze, label string, chance float64) {
		at = m.view.Picture(at)
		b.Sites = append(b.Sites, site{pointOf(at), events.Round(at.Scale*manifest.TargetHeight, 1), label, chance})
	}
	if len(m.posterior.Sites) == 0 { // the search tells only of its best answers
		for _, a := range m.best {
			add(a.Gaze, a.Guess, share(a.Presence))
		}
		return b
	}
	b.Elsewhere = new(share(m.posterior.Elsewhere))
	if absent := m.posterior.Absent; absent != nil {
		b.Absent = new(share(*absent))
	}
	for _, s := range m.posterior.Sites {
		add(s.Gaze, manifest.Labels[floats.MaxIdx(s.Labels)], share(s.Chance))
	}
	slices.SortStableFunc(b.Sites, func(a, b site) int { return cmp.Compare(b.Chance, a.Chance) })
	b.Sites = b.Sites[:min(len(b.Sites), maxSites)]
	return b
}
