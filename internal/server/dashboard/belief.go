package dashboard

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
	"example.org/saccade/models"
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
	if m.opts.Rule == models.Memoryless {
		return nil
	}
	b, manifest := &belief{Sites: []site{}}, m.pack.Manifest()
	add := func(at camera.Gaze, label string, chance float64) {
		b.Sites = append(b.Sites, site{pointOf(m.view.Picture(at)), events.Round(at.Scale*manifest.TargetHeight, 1), label, chance})
	}
	if len(m.sites) == 0 { // the search tells only of its best answers
		for _, a := range m.best {
			add(a.Gaze, a.Guess, share(a.Presence))
		}
		return b
	}
	// Under the scan rule each place stands against its own absence, else against all others too.
	logOdds := []float64{0, math.Log(m.elsewhere)}
	for _, s := range m.sites {
		logOdds = append(logOdds, m.opts.Evidence.LogOdds(s.Clues))
	}
	chance := chanceOf
	if total := floats.LogSumExp(logOdds); m.opts.Rule != models.Scan {
		chance = func(logOdds float64) float64 { return share(math.Exp(logOdds - total)) }
		b.Absent = new(chance(0))
	}
	b.Elsewhere = new(chance(logOdds[1]))
	for i, s := range m.sites {
		add(s.Gaze, manifest.Labels[floats.MaxIdx(s.Labels)], chance(logOdds[2+i]))
	}
	slices.SortStableFunc(b.Sites, func(a, b site) int { return cmp.Compare(b.Chance, a.Chance) })
	b.Sites = b.Sites[:min(len(b.Sites), maxSites)]
	return b
}
