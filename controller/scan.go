package controller

import (
	"cmp"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

const (
	// tileCost is about how many foveas can be read in the time of one tile.
	tileCost = 4
	// saccadesPerTile sets the default budget. It is enough for a page of digits.
	saccadesPerTile = 100
	// rival is the odds, once a target is found, of a clearer one in all the rest of the picture.
	rival = 0.02
	// beside is how far the next digit of a number lies, in widths.
	beside = 0.7 / 0.64
)

// scan is a belief over place and scale in a picture of any size. The odds of a
// target start in tiles, which Where turns into leads, which What turns into
// spots. Each place stands against its own absence.
type scan struct {
	manifest *models.Manifest
	opts     Opts
	find     int // the label that is sought, or -1 for any

	view     View
	expected *Answer // the target that is being looked for again, or nil
	sizes    Sizes   // of the targets' longer sides
	tiles    []tile  // not yet surveyed, the likeliest last
	leads    []lead  // not yet read, the likeliest last
	unknown  float64 // the odds in both
	spots    []spot
	finds    []int // the spots whose presence is above the threshold
	company  company
	budget   int

	// What the saccade under way is for.
	doing   errand
	tile    tile
	lead    lead
	current int // the spot last read
}

type errand int

const (
	surveyTile errand = iota
	readLead
	rereadSpot
)

// lead is a place and scale that Where has pointed at.
type lead struct {
	at    camera.Gaze
	where float64 // Where's log odds
	odds  float64 // Where's, weighted by its tile's
}

func (s *scan) begin(v View, expected *Answer) camera.Gaze {
	s.view, s.expected, s.leads, s.spots, s.finds = v, expected, s.leads[:0], s.spots[:0], s.finds[:0]
	s.sizes = s.opts.Sizes.sought(s.manifest, v.Size)
	s.tiles, s.unknown = layTiles(s.tiles, s.manifest, s.sizes, v, expected), 0
	for _, t := range s.tiles {
		s.unknown += t.odds
	}
	s.budget = saccadesPerTile * len(s.tiles)
	s.doing, s.company = surveyTile, company{}
	s.commit(camera.Gaze{})
	return s.tile.at
}

func (s *scan) read(g *models.Glimpse, v View) {
	if s.doing != rereadSpot {
		where := s.lead.where
		if s.doing == surveyTile { // only the first fixation reads the fovea unasked, so that there is a guess
			where = math.Log(s.opts.Scan.Lead)
		}
		s.spots = grow(s.spots)
		s.current = len(s.spots) - 1
		s.spots[s.current].start(len(s.manifest.Labels), where)
	}
	s.spots[s.current].add(s.manifest, g, v)
	s.weigh(s.current)
}

// weigh joins a spot's clues.
func (s *scan) weigh(index int) {
	p, evidence := &s.spots[index], &s.opts.Evidence
	height := p.at.Scale * s.manifest.TargetHeight
	p.clues, p.odds, p.sure = models.Clues{What: p.presence, Where: p.where, Size: sizeClue(s.view, height), Clearance: p.clearance}, 0, false
	if _, tall := p.box(s.manifest); s.sizes.admit(height) && s.opts.Sizes.admit(tall*p.at.Scale) {
		p.sure = oddsOf(evidence.LogOdds(p.clues)) > 3*evidence.Threshold()
		p.clues.Company = s.company.clue(p.at.Scale, p.counted)
		p.odds = oddsOf(evidence.LogOdds(p.clues))
	}
	if found := p.odds > evidence.Threshold(); found && !p.listed {
		s.finds, p.listed = append(s.finds, index), true
	} else if !found && p.listed {
		s.finds, p.listed = slices.DeleteFunc(s.finds, func(i int) bool { return i == index }), false
	}
}

// sizeClue is the logarithm of a height's share of the picture. The smaller a
// find, the more places there are that could have looked like it by chance. It has
// a floor, so that the small print of a large scan can still be found.
func sizeClue(v View, height float64) float64 {
	const least = 1.0 / 40
	return math.Log(min(max(height/math.Sqrt(float64(v.Size.X)*float64(v.Size.Y)), least), 1))
}

// finish closes the present spot. A sure target makes others of its size likelier,
// and in a search for several is worth a look on either side: Where cannot part
// digits that are closer than its outer cells are wide.
func (s *scan) finish() {
	p := &s.spots[s.current]
	if p.finished {
		return
	}
	if p.finished = true; !p.listed || !s.opts.All && s.find < 0 || s.beaten(s.current) {
		return
	}
	width, _ := p.box(s.manifest)
	for _, side := range [2]float64{-beside, beside} {
		if at := p.at.Shifted(camera.Offset{X: side * width}); s.view.holds(s.view.Picture(at)) {
			s.addLead(lead{at, min(p.where, -1), 1})
		}
	}
	if p.counted = p.sure; p.sure && s.company.add(p.at.Scale) {
		for i := range s.spots {
			s.weigh(i)
		}
	}
}

func (s *scan) wantsSurvey(bool) bool { return s.doing == surveyTile }

func (s *scan) survey(g *models.Glimpse, v View) {
	// A tile that is likelier than the finest of a 640x480 frame can afford weaker leads.
	const usualOdds = 0.02
	least := s.opts.Scan.Lead * min(math.Sqrt(usualOdds/s.tile.odds), 1)
	for _, peak := range g.Peaks {
		at := g.Gaze.Shifted(peak.Offset).Zoomed(peak.Zoom)
		if peak.Odds >= least && v.holds(at) {
			s.addLead(lead{v.World(at), math.Log(peak.Odds), min(peak.Odds, 10) * s.tile.odds})
		}
	}
}

func (s *scan) addLead(l lead) {
	i, _ := slices.BinarySearchFunc(s.leads, l.odds, func(l lead, odds float64) int { return cmp.Compare(l.odds, odds) })
	s.leads, s.unknown = slices.Insert(s.leads, i, l), s.unknown+l.odds
}

func (s *scan) dropLead() {
	s.lead, s.leads = s.leads[len(s.leads)-1], s.leads[:len(s.leads)-1]
	s.unknown -= s.lead.odds
}

// known reports whether a lead points at something that has been read. If so,
// that spot gets the benefit of Where's vote.
func (s *scan) known(l lead) bool {
	for i := range s.spots {
		if p := &s.spots[i]; p.covers(s.manifest, l.at) {
			if l.where > p.where {
				p.where = l.where
				s.weigh(i)
			}
			return true
		}
	}
	return slices.ContainsFunc(s.finds, func(i int) bool {
		p := &s.spots[i]
		return chanceOf(p.odds) > 1-sure && l.at.Scale < p.at.Scale && p.holds(s.manifest, l.at)
	})
}

// best returns the odds and the confidence of an answer that could end the search.
func (s *scan) best() (odds, confidence float64) {
	if s.opts.All {
		return 0, 0
	}
	for _, i := range s.finds {
		if a := s.answerAt(i); a.Found && s.spots[i].odds > odds && !math.IsInf(s.strayed(a), 1) {
			odds, confidence = s.spots[i].odds, a.Confidence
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
	switch width, height := s.manifest.Box(s.expected.Guess); {
	case within(a.Gaze, s.expected.Gaze, width, height):
		return 0
	case a.Guess == s.expected.Guess || s.expected.Guess == "":
		return distance(s.expected.Gaze, a.Gaze)
	}
	return math.Inf(1)
}

// prospect finishes with one spot before it goes on. A tile or a lead is picked by
// its odds for its cost, but its gain is that of searching all that remain: in a
// large picture no single tile is likely, yet together they are.
func (s *scan) prospect() Prospect {
	p := &s.spots[s.current]
	if gaze, now, more := p.another(s.manifest, s.opts.Evidence.Threshold()); math.Log1p(more/now) > s.opts.Cost {
		s.doing = rereadSpot
		return Prospect{Gaze: gaze, Now: now, Next: min(now+more, 1)}
	}
	s.finish()
	odds, confidence := s.best()
	next := Prospect{Gaze: p.at, Now: cmp.Or(confidence, 1/(1+s.unknown))}
	for len(s.leads) > 0 && s.leadFirst() && s.known(s.leads[len(s.leads)-1]) {
		s.dropLead()
	}
	switch {
	case len(s.leads) > 0 && s.leadFirst():
		s.doing, next.Gaze = readLead, s.leads[len(s.leads)-1].at
	case len(s.tiles) > 0:
		s.doing, next.Gaze, next.Glance = surveyTile, s.tiles[len(s.tiles)-1].at, true
	default:
		s.doing = rereadSpot
		return next
	}
	// Until something is found, any lead is worth its look: Where's threshold has seen to that.
	remaining := max(s.unknown, 2*math.Expm1(s.opts.Cost))
	next.Next = next.Now * (1 + s.opts.Evidence.Accuracy*remaining/(1+odds/rival))
	return next
}

func (s *scan) leadFirst() bool {
	return len(s.tiles) == 0 || tileCost*s.leads[len(s.leads)-1].odds > s.tiles[len(s.tiles)-1].odds
}

func (s *scan) commit(camera.Gaze) {
	switch s.doing {
	case surveyTile:
		s.tile, s.tiles = s.tiles[len(s.tiles)-1], s.tiles[:len(s.tiles)-1]
		s.unknown -= s.tile.odds
	case readLead:
		s.dropLead()
	case rereadSpot:
	}
}

func (s *scan) answerAt(index int) Answer {
	p := &s.spots[index]
	a := p.answer(s.manifest, chanceOf(p.odds))
	a.Found = p.listed && (s.find < 0 || a.Guess == s.opts.Find) && !s.beaten(index)
	return a
}

// beaten reports whether a spot overlaps a find with better odds.
func (s *scan) beaten(index int) bool {
	p := &s.spots[index]
	return slices.ContainsFunc(s.finds, func(other int) bool {
		o := &s.spots[other]
		return (o.odds > p.odds || o.odds == p.odds && other < index) && (o.holds(s.manifest, p.at) || p.holds(s.manifest, o.at))
	})
}

func (s *scan) answers(to []Answer) []Answer {
	from := len(to)
	for _, i := range s.finds {
		if a := s.answerAt(i); a.Found {
			to = append(to, a)
		}
	}
	if len(to) > from {
		to = likeliestFirst(to, from)
		if s.opts.All {
			return to
		}
		return append(to[:from], slices.MinFunc(to[from:], func(a, b Answer) int { return cmp.Compare(s.strayed(a), s.strayed(b)) }))
	}
	if len(s.spots) == 0 {
		return append(to, Answer{})
	}
	best := 0
	for i := range s.spots {
		if s.spots[i].odds > s.spots[best].odds {
			best = i
		}
	}
	return append(to, s.answerAt(best))
}
