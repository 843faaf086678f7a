package search

import (
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

const (
	// priorOdds of a target being somewhere are those of Where's training.
	priorOdds = 9
	// leastOdds stands for a place at which Where has no peak.
	leastOdds = 1e-4
	// secondLook is the share of the doubt about a candidate that a look from other
	// pixels is expected to clear up.
	secondLook = 0.25
	// sure is the doubt about a place under which the periphery is not surveyed.
	sure = 0.002
)

// belief holds the odds, against there being no target, of every place where
// one may be. Looks at the same pixels are averaged, the sharper counting for
// more, and never multiplied: looking again cannot make it surer by itself.
type belief struct {
	traits   *models.Traits
	evidence models.Evidence

	looks      []camera.Gaze // where the fovea has been
	surveys    []camera.Gaze // where the retina has been
	proposals  []pooledProposal
	candidates []Candidate
	unseen     unseen
	// asked is where saccades have been sent. A place that the gaze cannot reach
	// keeps its odds, but is not asked for again.
	asked []camera.Gaze
}

// pooledProposal is a place that Where has pointed at, with the votes of all surveys.
type pooledProposal struct {
	at camera.Gaze
	// Its odds are votes/acuity: each survey's, weighted by how sharply it saw the place.
	votes, acuity float64
	unread        float64 // the share of it that no fovea has covered
}

func (s *pooledProposal) odds() float64 { return s.unread * s.votes / s.acuity }

func (b *belief) begin(v world.View, expected *Answer) camera.Gaze {
	b.looks, b.surveys, b.proposals, b.candidates = b.looks[:0], b.surveys[:0], b.proposals[:0], b.candidates[:0]
	b.asked = b.asked[:0]
	first := firstGaze(b.traits, v, expected)
	b.unseen.begin(b.traits, v, first.Scale)
	return first
}

func (b *belief) read(g *models.Glimpse, v world.View) {
	gaze, at := v.World(g.Gaze), v.World(g.Gaze.Shifted(g.Offset))
	repeated := nearest(b.looks, gaze) == 0
	b.looks = append(b.looks, gaze)
	for i := range b.proposals {
		s := &b.proposals[i]
		s.unread = min(s.unread, 1-b.traits.Covers(distance(gaze, s.at)))
	}
	if repeated {
		return
	}
	s, miss := b.candidateAt(at), g.Offset.Length()/(b.traits.Reach/2)
	s.Average(g, at, max(math.Exp(-miss*miss/2), 1e-6))
	b.weighCandidates()
}

// candidateAt returns the candidate within What's reach of a place, or a new one.
func (b *belief) candidateAt(at camera.Gaze) *Candidate {
	var closest *Candidate
	within := b.traits.Reach
	for i := range b.candidates {
		if d := distance(b.candidates[i].At, at); d < within {
			closest, within = &b.candidates[i], d
		}
	}
	if closest != nil {
		return closest
	}
	b.candidates = grow(b.candidates)
	s := &b.candidates[len(b.candidates)-1]
	s.Reset(len(b.traits.Labels), 0)
	return s
}

func (b *belief) survey(g *models.Glimpse, v world.View) {
	gaze := v.World(g.Gaze)
	if slices.Contains(b.surveys, gaze) {
		return
	}
	b.surveys = append(b.surveys, gaze)
	b.unseen.survey(gaze)
	for i := range b.proposals {
		b.proposals[i].acuity += b.acuity(gaze, b.proposals[i].at)
	}
	for _, peak := range g.Peaks {
		at := v.World(g.Gaze.Shifted(peak.Offset))
		if votes := peak.Odds * b.acuity(gaze, at); votes > 0 {
			s := b.proposalAt(at)
			s.votes += votes
			s.at = towards(s.at, at, votes/s.votes)
			s.unread = 1 - b.traits.Covers(nearest(b.looks, s.at))
		}
	}
	b.weighCandidates()
}

// proposalAt returns the proposal within What's reach of a place, or a new one, for
// which all surveys so far have seen nothing.
func (b *belief) proposalAt(at camera.Gaze) *pooledProposal {
	var closest *pooledProposal
	within := 0.75 * b.traits.Reach
	for i := range b.proposals {
		if d := distance(b.proposals[i].at, at); d < within {
			closest, within = &b.proposals[i], d
		}
	}
	if closest != nil {
		return closest
	}
	s := pooledProposal{at: at}
	for _, gaze := range b.surveys {
		s.acuity += b.acuity(gaze, at)
	}
	b.proposals = append(b.proposals, s)
	return &b.proposals[len(b.proposals)-1]
}

// acuity weighs a survey from gaze by the square of its density of cells at a
// place. It fades out beyond the last ring.
func (b *belief) acuity(gaze, at camera.Gaze) float64 {
	motor, r := &b.traits.Motor, distance(gaze, at)
	width := (r + motor.Knee + 1) * (r + motor.Knee + 1)
	return min(max((1.1*motor.Outer-r)/(0.2*motor.Outer), 0), 1) / (width * width)
}

// weighCandidates joins what the two networks say of each candidate.
func (b *belief) weighCandidates() {
	for i := range b.candidates {
		s := &b.candidates[i]
		if len(b.surveys) > 0 {
			odds := leastOdds
			for j := range b.proposals {
				u := &b.proposals[j]
				odds += b.traits.Covers(distance(s.At, u.at)) * u.votes / u.acuity
			}
			s.Clues.Where = math.Log(odds)
		}
		s.odds = oddsOf(b.evidence.LogOdds(s.Clues))
	}
}

// unreadOdds returns the odds of the target being where no fovea has been.
func (b *belief) unreadOdds() float64 {
	odds := b.unseen.odds()
	for i := range b.proposals {
		odds += b.proposals[i].odds()
	}
	return odds
}

// rereading returns the accuracy to be had from looking at a candidate again, given
// the probability that it holds the target, and the gaze for that. There is none
// to be had from the same pixels.
func (b *belief) rereading(s *Candidate, chance float64) (camera.Gaze, float64) {
	novelty := min(max((min(nearest(b.looks, s.At), nearest(b.asked, s.At))-0.75)/(b.traits.Reach/3), 0), 1)
	return s.At, secondLook * novelty * s.doubt(chance)
}

func (b *belief) commit(to camera.Gaze) {
	b.asked = append(b.asked, to)
	b.unseen.commit(to)
}

// unread yields each place to which a saccade could tell something new, with its odds:
// the proposals, and the best from which to survey what is still unseen.
func (b *belief) unread(yield func(camera.Gaze, float64) bool) {
	for i := range b.proposals {
		if s := &b.proposals[i]; b.open(s) && !yield(s.at, s.odds()) {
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

// open reports whether a saccade to a proposal could tell anything new.
func (b *belief) open(s *pooledProposal) bool {
	return s.odds() > 0 && nearest(b.asked, s.at) > b.traits.Reach/2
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
