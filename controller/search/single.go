package search

import "gonum.org/v1/gonum/floats"

// single reads a belief on the assumption of at most one target, so that
// evidence for one place counts against all others.
type single struct {
	belief
	chances []float64 // of each label, from the last call of normalise
}

// normalise returns the sum of all odds, absence's 1 included, and the
// probability that the target is at a candidate.
func (s *single) normalise() (total, seen float64) {
	unread := s.unreadOdds()
	for k := range s.chances {
		s.chances[k] = unread / float64(len(s.chances))
	}
	for i := range s.candidates {
		floats.AddScaled(s.chances, s.candidates[i].odds, s.candidates[i].Labels)
		seen += s.candidates[i].odds
	}
	total = 1 + unread + seen
	floats.Scale(1/total, s.chances)
	return total, seen / total
}

// likeliest returns the candidate with the best odds of holding a label.
func (s *single) likeliest(label int) *Candidate {
	best := &s.candidates[0]
	for i := range s.candidates {
		if c := &s.candidates[i]; c.odds*c.Labels[label] > best.odds*best.Labels[label] {
			best = c
		}
	}
	return best
}

// wantsSurvey is false once the target is all but surely at one candidate.
func (s *single) wantsSurvey(bool) bool {
	total, _ := s.normalise()
	return 1-s.likeliest(floats.MaxIdx(s.chances)).odds/total > sure
}

// prospect counts "nothing there" as an answer that can be right.
func (s *single) prospect() Prospect {
	total, _ := s.normalise()
	absent, label := 1/total, floats.MaxIdx(s.chances)
	best := Prospect{Now: max(absent, s.chances[label]), Gaze: s.likeliest(label).At}
	for at, odds := range s.unread {
		chance := odds / total
		// Either the target is there and gets read, or the best of the rest stands.
		next := chance*s.evidence.Accuracy + max(absent, s.chances[label]-chance/float64(len(s.chances)))
		if next > best.Next {
			best.Gaze, best.Next = at, next
		}
	}
	for i := range s.candidates {
		if gaze, more := s.rereading(&s.candidates[i], s.candidates[i].odds/total); more > 0 && best.Now+more > best.Next {
			best.Gaze, best.Next = gaze, best.Now+more
		}
	}
	if best.Next == 0 && len(s.surveys) == 0 { // too sure to have looked round
		best.Next = best.Now
	}
	return best
}

func (s *single) answers(to []Answer) []Answer {
	if len(s.candidates) == 0 {
		return append(to, Answer{})
	}
	_, seen := s.normalise()
	label := floats.MaxIdx(s.chances)
	at := s.likeliest(label)
	return append(to, Answer{
		Found: seen > s.evidence.Found, Guess: s.traits.Labels[label], Confidence: s.chances[label],
		Presence: seen, Gaze: at.At, Labels: at.Labels,
	})
}

func (s *single) posterior() Posterior {
	total, _ := s.normalise()
	p := Posterior{Unread: s.unreadOdds(), Elsewhere: s.unreadOdds() / total, Absent: new(1 / total)}
	for _, c := range s.candidates {
		p.Sites = append(p.Sites, c.site(c.odds/total))
	}
	return p
}
