package controller

import "example.org/saccade/camera"

// Site is a place that the fovea has read, with the evidence for a target there.
type Site struct {
	Gaze        camera.Gaze // in the world
	What, Where float64     // each network's log odds, which models.Evidence joins
	Labels      []float64   // each label's probability, if a target is there
}

// Belief returns a copy of what the search believes of a single target: the
// sites, and the odds of the target being anywhere else. Under the memoryless
// rule, and with Opts.All or Opts.Find, there are no sites.
func (s *Search) Belief() (sites []Site, elsewhere float64) {
	b, ok := s.mind.(*single)
	if !ok {
		return nil, 0
	}
	for _, c := range b.sites {
		sites = append(sites, Site{c.at, c.presence, c.where, append([]float64(nil), c.labels...)})
	}
	return sites, b.unreadOdds()
}
