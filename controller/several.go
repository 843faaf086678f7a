package controller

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
	for i := range s.sites {
		c := &s.sites[i]
		if c.odds > odds && chanceOf(c.odds) > s.evidence.Found && distance(c.at, at) < 0.8*s.manifest.TargetHeight {
			return true
		}
	}
	return false
}

func (s *several) answerAt(c *site) Answer {
	a := c.answer(s.manifest, chanceOf(c.odds))
	a.Found = a.Presence > s.evidence.Found && (s.find < 0 || s.find == floats.MaxIdx(c.labels))
	return a
}

// satisfied returns the confidence of a sought label that is beyond doubt, else 0.
func (s *several) satisfied() float64 {
	for i := range s.sites {
		if a := s.answerAt(&s.sites[i]); !s.all && a.Found && a.Confidence > 1-10*sure {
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
			best = Prospect{Gaze: at, Now: max(1-chance, chance/float64(len(s.manifest.Labels)+1)), Next: 1 - chance + chance*s.evidence.Accuracy}
			bestOdds = odds
		}
	}
	for i := range s.sites {
		c := &s.sites[i]
		chance := chanceOf(c.odds)
		gaze, more := s.rereading(c, chance)
		now := max(1-chance, chance*floats.Max(c.labels))
		if more > 0 && !s.taken(c.at, c.odds) && (now+more)/now > best.Next/best.Now {
			best = Prospect{Gaze: gaze, Now: now, Next: now + more}
		}
	}
	return best
}

func (s *several) answers(to []Answer) []Answer {
	var best Answer
	from := len(to)
	for i := range s.sites {
		if c := &s.sites[i]; !s.taken(c.at, c.odds) {
			if a := s.answerAt(c); a.Found {
				to = append(to, a)
			} else if a.Confidence >= best.Confidence {
				best = a
			}
		}
	}
	if len(to) == from {
		return append(to, best)
	}
	if to = likeliestFirst(to, from); s.all {
		return to
	}
	return to[:from+1]
}
