package search

import (
	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
)

// several reads a belief on the assumption of any number of targets: each place
// stands against its own absence, except that targets do not overlap.
type several struct {
	belief
	all  bool
	find int // the label that is sought, or -1 for any
}

// taken reports whether a place overlaps a target that was found with better odds.
func (s *several) taken(at camera.Gaze, odds float64) bool {
	for i := range s.candidates {
		c := &s.candidates[i]
		if c.odds > odds && chanceOf(c.odds) > s.evidence.Found && distance(c.At, at) < 0.8*s.traits.TargetHeight {
			return true
		}
	}
	return false
}

func (s *several) answerAt(c *Candidate) Answer {
	a := c.answer(s.traits, chanceOf(c.odds))
	a.Found = a.Presence > s.evidence.Found && (s.find < 0 || s.find == floats.MaxIdx(c.Labels))
	return a
}

// satisfied returns the confidence of a sought label that is beyond doubt, else 0.
func (s *several) satisfied() float64 {
	for i := range s.candidates {
		if a := s.answerAt(&s.candidates[i]); !s.all && a.Found && a.Confidence > 1-10*sure {
			return a.Confidence
		}
	}
	return 0
}

func (s *several) wantsSurvey(bool) bool { return s.satisfied() == 0 }

// prospect weighs each saccade by the accuracy at the place to which it leads.
func (s *several) prospect() Prospect {
	best := Prospect{Now: 1, Gaze: s.looks[len(s.looks)-1]}
	if confidence := s.satisfied(); confidence > 0 {
		return Prospect{Gaze: best.Gaze, Now: confidence, Next: confidence}
	}
	// Likely places go first; their gains are all alike.
	bestOdds := 0.0
	for at, odds := range s.unread {
		if odds > bestOdds && !s.taken(at, 0) {
			chance := chanceOf(odds)
			best = Prospect{Gaze: at, Now: max(1-chance, chance/float64(len(s.traits.Labels)+1)), Next: 1 - chance + chance*s.evidence.Accuracy}
			bestOdds = odds
		}
	}
	for i := range s.candidates {
		c := &s.candidates[i]
		chance := chanceOf(c.odds)
		gaze, more := s.rereading(c, chance)
		now := max(1-chance, chance*floats.Max(c.Labels))
		if more > 0 && !s.taken(c.At, c.odds) && (now+more)/now > best.Next/best.Now {
			best = Prospect{Gaze: gaze, Now: now, Next: now + more}
		}
	}
	return best
}

func (s *several) answers(to []Answer) []Answer {
	var best Answer
	for i := range s.candidates {
		if c := &s.candidates[i]; !s.taken(c.At, c.odds) {
			if a := s.answerAt(c); a.Found {
				to = append(to, a)
			} else if a.Confidence >= best.Confidence {
				best = a
			}
		}
	}
	if len(to) == 0 {
		return append(to, best)
	}
	likeliestFirst(to)
	if s.all {
		return to
	}
	return to[:1]
}

func (s *several) posterior() Posterior { return Posterior{} }
