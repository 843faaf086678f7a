package controller

import (
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

const (
	// priorOdds of a target being somewhere are those of Where's training.
	priorOdds = 9
	// leastOdds stands for a place at which Where has no peak.
	leastOdds = 1e-4
	// secondLook is the share of the doubt about a site that a look from other
	// pixels is expected to clear up.
	secondLook = 0.25
	// sure is the doubt about a place under which the periphery is not surveyed.
	sure = 0.002
)

// belief holds the odds, against there being no target, of every place where
// one may be. Looks at the same pixels are averaged, the sharper counting for
// more, and never multiplied: looking again cannot make it surer by itself.
type belief struct {
	manifest *models.Manifest
	evidence models.Evidence

	looks    []camera.Gaze // where the fovea has been
	surveys  []camera.Gaze // where the retina has been
	suspects []suspect
	sites    []site
	unseen   unseen
	// asked is where saccades have been sent. A place that the gaze cannot reach
	// keeps its odds, but is not asked for again.
	asked []camera.Gaze
}

// suspect is a place that Where has pointed at.
type suspect struct {
	at camera.Gaze
	// Its odds are votes/acuity: each survey's, weighted by how sharply it saw the place.
	votes, acuity float64
	unread        float64 // the share of it that no fovea has covered
}

func (s *suspect) odds() float64 { return s.unread * s.votes / s.acuity }

func newBelief(m *models.Manifest, d models.Decision) belief {
	return belief{manifest: m, evidence: d.Evidence}
}

func (b *belief) begin(v View, expected *Answer) camera.Gaze {
	b.looks, b.surveys, b.suspects, b.sites = b.looks[:0], b.surveys[:0], b.suspects[:0], b.sites[:0]
	b.asked = b.asked[:0]
	first := firstGaze(b.manifest, v, expected)
	b.unseen.begin(b.manifest, v, first.Scale)
	return first
}

func (b *belief) read(g *models.Glimpse, v View) {
	gaze, at, what := v.World(g.Gaze), v.World(g.Gaze.Shifted(g.Offset)), b.manifest.What
	repeated := nearest(b.looks, gaze) == 0
	b.looks = append(b.looks, gaze)
	for i := range b.suspects {
		s := &b.suspects[i]
		s.unread = min(s.unread, 1-what.Covers(distance(gaze, s.at)))
	}
	if repeated {
		return
	}
	s, miss := b.siteAt(at), g.Offset.Length()/(what.Reach/2)
	s.add(g, at, max(math.Exp(-miss*miss/2), 1e-6))
	b.weighSites()
}

// siteAt returns the site within What's reach of a place, or a new one.
func (b *belief) siteAt(at camera.Gaze) *site {
	var closest *site
	within := b.manifest.What.Reach
	for i := range b.sites {
		if d := distance(b.sites[i].at, at); d < within {
			closest, within = &b.sites[i], d
		}
	}
	if closest != nil {
		return closest
	}
	b.sites = grow(b.sites)
	s := &b.sites[len(b.sites)-1]
	s.start(len(b.manifest.Labels))
	return s
}

func (b *belief) survey(g *models.Glimpse, v View) {
	gaze := v.World(g.Gaze)
	if slices.Contains(b.surveys, gaze) {
		return
	}
	b.surveys = append(b.surveys, gaze)
	b.unseen.survey(gaze)
	for i := range b.suspects {
		b.suspects[i].acuity += b.acuity(gaze, b.suspects[i].at)
	}
	for _, peak := range g.Peaks {
		at := v.World(g.Gaze.Shifted(peak.Offset))
		if votes := peak.Odds * b.acuity(gaze, at); votes > 0 {
			s := b.suspectAt(at)
			s.votes += votes
			s.at = towards(s.at, at, votes/s.votes)
			s.unread = 1 - b.manifest.What.Covers(nearest(b.looks, s.at))
		}
	}
	b.weighSites()
}

// suspectAt returns the suspect within What's reach of a place, or a new one, for
// which all surveys so far have seen nothing.
func (b *belief) suspectAt(at camera.Gaze) *suspect {
	var closest *suspect
	within := 0.75 * b.manifest.What.Reach
	for i := range b.suspects {
		if d := distance(b.suspects[i].at, at); d < within {
			closest, within = &b.suspects[i], d
		}
	}
	if closest != nil {
		return closest
	}
	s := suspect{at: at}
	for _, gaze := range b.surveys {
		s.acuity += b.acuity(gaze, at)
	}
	b.suspects = append(b.suspects, s)
	return &b.suspects[len(b.suspects)-1]
}

// acuity weighs a survey from gaze by the square of its density of cells at a
// place. It fades out beyond the last ring.
func (b *belief) acuity(gaze, at camera.Gaze) float64 {
	motor, r := &b.manifest.Motor, distance(gaze, at)
	width := (r + motor.Knee + 1) * (r + motor.Knee + 1)
	return min(max((1.1*motor.Outer-r)/(0.2*motor.Outer), 0), 1) / (width * width)
}

// weighSites joins what the two networks say of each site.
func (b *belief) weighSites() {
	for i := range b.sites {
		s := &b.sites[i]
		if len(b.surveys) > 0 {
			odds := leastOdds
			for j := range b.suspects {
				u := &b.suspects[j]
				odds += b.manifest.What.Covers(distance(s.at, u.at)) * u.votes / u.acuity
			}
			s.where = math.Log(odds)
		}
		s.odds = oddsOf(b.evidence.LogOdds(models.Clues{What: s.presence, Where: s.where}))
	}
}

// unreadOdds returns the odds of the target being where no fovea has been.
func (b *belief) unreadOdds() float64 {
	odds := b.unseen.odds()
	for i := range b.suspects {
		odds += b.suspects[i].odds()
	}
	return odds
}

// rereading returns the accuracy to be had from looking at a site again, given
// the probability that it holds the target, and the gaze for that. There is none
// to be had from the same pixels.
func (b *belief) rereading(s *site, chance float64) (camera.Gaze, float64) {
	novelty := min(max((min(nearest(b.looks, s.at), nearest(b.asked, s.at))-0.75)/(b.manifest.What.Reach/3), 0), 1)
	return s.at, secondLook * novelty * s.doubt(chance)
}

func (b *belief) commit(to camera.Gaze) {
	b.asked = append(b.asked, to)
	b.unseen.commit(to)
}

// unread yields each place to which a saccade could tell something new, with its odds:
// the suspects, and the best from which to survey what is still unseen.
func (b *belief) unread(yield func(camera.Gaze, float64) bool) {
	for i := range b.suspects {
		if s := &b.suspects[i]; b.open(s) && !yield(s.at, s.odds()) {
			return
		}
	}
	if len(b.surveys) == 0 { // it was too sure to look round
		return
	}
	if gaze, odds := b.unseen.next(); odds > 0 {
		yield(gaze, odds)
	}
}

// open reports whether a saccade to a suspect could tell anything new.
func (b *belief) open(s *suspect) bool {
	return s.odds() > 0 && nearest(b.asked, s.at) > b.manifest.What.Reach/2
}

// nearest returns the distance from a place to the nearest of some gazes.
func nearest(gazes []camera.Gaze, at camera.Gaze) float64 {
	least := math.Inf(1)
	for _, gaze := range gazes {
		if d := distance(gaze, at); d < least {
			least = d
		}
	}
	return least
}

// distance is in retina pixels.
func distance(from, to camera.Gaze) float64 { return from.To(to).Length() }

func towards(from, to camera.Gaze, share float64) camera.Gaze {
	return camera.Gaze{
		X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y), Scale: from.Scale + share*(to.Scale-from.Scale),
	}
}
