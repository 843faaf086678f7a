package search

import (
	"cmp"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

const (
	// tileCost is about how many foveas can be read in the time of one tile.
	tileCost = 4
	// saccadesPerTile sets the default budget. It is enough for a page of digits.
	saccadesPerTile = 100
	// clearer is the odds, once a target is found, of a clearer one in all the rest of the picture.
	clearer = 0.02
	// beside is how far the next digit of a number lies, in widths.
	beside = 0.7 / 0.64
)

// scan is a belief over place and scale in a picture of any size. The odds of a
// target start in tiles, which Where turns into proposals, which What turns into
// candidates. Each place stands against its own absence.
type scan struct {
	traits *models.Traits
	opts   Opts
	find   int // the label that is sought, or -1 for any

	view      world.View
	expected  *Answer    // the target that is being looked for again, or nil
	sizes     Sizes      // of the targets' longer sides
	tiles     []tile     // not yet surveyed, the likeliest last
	proposals []proposal // not yet read, the likeliest last
	unknown   float64    // the odds in both
	readings  []reading
	finds     []int // the readings whose presence is above the threshold
	company   company
	budget    int

	// What the saccade under way is for.
	doing    purpose
	tile     tile
	proposal proposal
	current  int // the candidate last read
}

type purpose int

const (
	surveyTile purpose = iota
	readProposal
	lookAgain
)

// proposal is a place and scale that Where has pointed at.
type proposal struct {
	at    camera.Gaze
	where float64 // Where's log odds
	odds  float64 // Where's, weighted by its tile's
}

func (s *scan) begin(v world.View, expected *Answer) camera.Gaze {
	s.view, s.expected, s.proposals, s.readings, s.finds = v, expected, s.proposals[:0], s.readings[:0], s.finds[:0]
	s.sizes = s.opts.Sizes.sought(s.traits, v.Size)
	s.tiles, s.unknown = layTiles(s.tiles, s.traits, s.sizes, v, expected), 0
	for _, t := range s.tiles {
		s.unknown += t.odds
	}
	s.budget = saccadesPerTile * len(s.tiles)
	s.doing, s.company = surveyTile, company{}
	s.commit(camera.Gaze{})
	return s.tile.at
}

func (s *scan) read(g *models.Glimpse, v world.View) {
	if s.doing != lookAgain {
		where := s.proposal.where
		if s.doing == surveyTile { // only the first fixation reads the fovea unasked, so that there is a guess
			where = math.Log(s.opts.Scan.Lead)
		}
		s.readings = grow(s.readings)
		s.current = len(s.readings) - 1
		r := &s.readings[s.current]
		*r = reading{Candidate: r.Candidate}
		r.Reset(len(s.traits.Labels), where)
	}
	s.readings[s.current].Add(s.traits, g, v)
	s.weigh(s.current)
}

// weigh joins a candidate's clues into its odds, and keeps the list of finds up to date.
func (s *scan) weigh(index int) {
	r, evidence := &s.readings[index], &s.opts.Evidence
	r.Clues.Size, r.Clues.Company, r.odds, r.sure = r.SizeClue(s.traits, s.view), 0, 0, false
	scale := s.view.Pixels(r.At.Scale)
	_, height := r.box(s.traits)
	if s.sizes.admit(scale*s.traits.TargetHeight) && s.opts.Sizes.admit(scale*height) {
		r.sure = oddsOf(evidence.LogOdds(r.Clues)) > 3*evidence.Threshold()
		r.Clues.Company = s.company.clue(scale, r.counted)
		r.odds = oddsOf(evidence.LogOdds(r.Clues))
	}
	if found := r.odds > evidence.Threshold(); found && !r.found {
		s.finds, r.found = append(s.finds, index), true
	} else if !found && r.found {
		s.finds, r.found = slices.DeleteFunc(s.finds, func(i int) bool { return i == index }), false
	}
}

// finish closes the present candidate. A sure target makes others of its size likelier,
// and in a search for several is worth a look on either side: Where cannot part
// digits that are closer than its outer cells are wide.
func (s *scan) finish() {
	r := &s.readings[s.current]
	if r.finished {
		return
	}
	r.finished = true
	if !r.found || !s.opts.All && s.find < 0 || s.beaten(s.current) {
		return
	}
	width, _ := r.box(s.traits)
	for _, side := range [2]float64{-beside, beside} {
		if at := r.At.Shifted(camera.Offset{X: side * width}); s.view.Holds(s.view.Picture(at), 0) {
			s.addProposal(proposal{at, min(r.Clues.Where, -1), 1})
		}
	}
	r.counted = r.sure
	if r.sure && s.company.add(s.view.Pixels(r.At.Scale)) {
		for i := range s.readings {
			s.weigh(i)
		}
	}
}

func (s *scan) wantsSurvey(bool) bool { return s.doing == surveyTile }

func (s *scan) survey(g *models.Glimpse, v world.View) {
	// A tile that is likelier than the finest of a 640x480 frame can afford weaker proposals.
	const usualOdds = 0.02
	least := s.opts.Scan.Lead * min(math.Sqrt(usualOdds/s.tile.odds), 1)
	for _, peak := range g.Peaks {
		at := g.Gaze.Shifted(peak.Offset).Zoomed(peak.Zoom)
		if peak.Odds >= least && v.Holds(at, 0) {
			s.addProposal(proposal{v.World(at), math.Log(peak.Odds), min(peak.Odds, 10) * s.tile.odds})
		}
	}
}

func (s *scan) addProposal(p proposal) {
	i, _ := slices.BinarySearchFunc(s.proposals, p.odds, func(p proposal, odds float64) int { return cmp.Compare(p.odds, odds) })
	s.proposals, s.unknown = slices.Insert(s.proposals, i, p), s.unknown+p.odds
}

func (s *scan) dropProposal() {
	s.proposal, s.proposals = s.proposals[len(s.proposals)-1], s.proposals[:len(s.proposals)-1]
	s.unknown -= s.proposal.odds
}

// known reports whether a proposal points at something that has been read. If so,
// that candidate gets the benefit of Where's vote.
func (s *scan) known(p proposal) bool {
	for i := range s.readings {
		if r := &s.readings[i]; r.covers(s.traits, p.at) {
			if p.where > r.Clues.Where {
				r.Clues.Where = p.where
				s.weigh(i)
			}
			return true
		}
	}
	return slices.ContainsFunc(s.finds, func(i int) bool {
		r := &s.readings[i]
		return chanceOf(r.odds) > 1-sure && p.at.Scale < r.At.Scale && r.holds(s.traits, p.at)
	})
}

// best returns the odds and the confidence of an answer that could end the search.
func (s *scan) best() (odds, confidence float64) {
	if s.opts.All {
		return 0, 0
	}
	for _, i := range s.finds {
		if a := s.answerAt(i); a.Found && s.readings[i].odds > odds && !math.IsInf(s.strayed(a), 1) {
			odds, confidence = s.readings[i].odds, a.Confidence
		}
	}
	return odds, confidence
}

// strayed returns how far an answer is from the expected target, or infinity if it
// is another: one with another label, in another place.
func (s *scan) strayed(a Answer) float64 {
	if s.expected == nil {
		return 0
	}
	switch width, height := s.traits.Box(slices.Index(s.traits.Labels, s.expected.Guess), s.expected.Aspect); {
	case within(a.Gaze, s.expected.Gaze, width, height):
		return 0
	case a.Guess == s.expected.Guess || s.expected.Guess == "":
		return distance(s.expected.Gaze, a.Gaze)
	}
	return math.Inf(1)
}

// prospect finishes with one candidate before it goes on. A tile or a proposal is picked by
// its odds for its cost, but its gain is that of searching all that remain: in a
// large picture no single tile is likely, yet together they are.
func (s *scan) prospect() Prospect {
	r := &s.readings[s.current]
	if gaze, now, more := r.nextLook(s.traits, s.opts.Evidence.Threshold()); math.Log1p(more/now) > s.opts.Cost {
		s.doing = lookAgain
		return Prospect{Gaze: gaze, Now: now, Next: min(now+more, 1)}
	}
	s.finish()
	odds, confidence := s.best()
	next := Prospect{Gaze: r.At, Now: cmp.Or(confidence, 1/(1+s.unknown))}
	for len(s.proposals) > 0 && s.proposalFirst() && s.known(s.proposals[len(s.proposals)-1]) {
		s.dropProposal()
	}
	switch {
	case len(s.proposals) > 0 && s.proposalFirst():
		s.doing, next.Gaze = readProposal, s.proposals[len(s.proposals)-1].at
	case len(s.tiles) > 0:
		s.doing, next.Gaze, next.Glance = surveyTile, s.tiles[len(s.tiles)-1].at, true
	default:
		s.doing = lookAgain
		return next
	}
	// Until something is found, any proposal is worth its look: Where's threshold has seen to that.
	remaining := max(s.unknown, 2*math.Expm1(s.opts.Cost))
	next.Next = next.Now * (1 + s.opts.Evidence.Accuracy*remaining/(1+odds/clearer))
	return next
}

func (s *scan) proposalFirst() bool {
	return len(s.tiles) == 0 || tileCost*s.proposals[len(s.proposals)-1].odds > s.tiles[len(s.tiles)-1].odds
}

func (s *scan) commit(camera.Gaze) {
	switch s.doing {
	case surveyTile:
		s.tile, s.tiles = s.tiles[len(s.tiles)-1], s.tiles[:len(s.tiles)-1]
		s.unknown -= s.tile.odds
	case readProposal:
		s.dropProposal()
	case lookAgain:
	}
}

func (s *scan) answerAt(index int) Answer {
	r := &s.readings[index]
	a := r.answer(s.traits, chanceOf(r.odds))
	a.Found = r.found && (s.find < 0 || a.Guess == s.opts.Find) && !s.beaten(index)
	return a
}

// beaten reports whether a candidate overlaps a find with better odds.
func (s *scan) beaten(index int) bool {
	r := &s.readings[index]
	return slices.ContainsFunc(s.finds, func(other int) bool {
		o := &s.readings[other]
		return (o.odds > r.odds || o.odds == r.odds && other < index) && (o.holds(s.traits, r.At) || r.holds(s.traits, o.At))
	})
}

func (s *scan) answers(to []Answer) []Answer {
	for _, i := range s.finds {
		if a := s.answerAt(i); a.Found {
			to = append(to, a)
		}
	}
	if len(to) > 0 {
		likeliestFirst(to)
		if s.opts.All {
			return to
		}
		return append(to[:0], slices.MinFunc(to, func(a, b Answer) int { return cmp.Compare(s.strayed(a), s.strayed(b)) }))
	}
	if len(s.readings) == 0 {
		return append(to, Answer{})
	}
	best := 0
	for i := range s.readings {
		if s.readings[i].odds > s.readings[best].odds {
			best = i
		}
	}
	return append(to, s.answerAt(best))
}

func (s *scan) posterior() Posterior {
	p := Posterior{Unread: max(s.unknown, 0)}
	p.Elsewhere = chanceOf(p.Unread)
	for _, r := range s.readings {
		p.Sites = append(p.Sites, r.site(chanceOf(r.odds)))
	}
	return p
}
