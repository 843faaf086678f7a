package track

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

// Verdict is what a Follower makes of a frame.
type Verdict int

// The verdicts. Only a tentative track can be Refuted or Undecided.
const (
	LookAgain Verdict = iota // at Follower.Gaze, in the same frame
	Seen                     // and confirmed, if it was tentative
	Missed
	Refuted   // something is there, but it is no target
	Undecided // it needs another frame
)

// Follower looks for a track's target where that should be. For each frame call Begin, and
// then Step with a fixation at Gaze for as long as it says LookAgain. It can have one
// tentative track at a time, and any number of confirmed ones.
type Follower struct {
	Gaze camera.Gaze // in the world

	traits *models.Traits
	opts   search.Opts
	clock  *Clock

	// Of the present frame: all looks, and the sum of What's log odds in the second looks.
	looks       search.Candidate
	secondLooks float64
	// Of the tentative track: its frames, their labels, and the sum of their log odds above the threshold.
	frames float64
	labels search.Candidate
	score  float64
}

// NewFollower returns a follower for the finds of a search with those options.
func NewFollower(t *models.Traits, o search.Opts, c *Clock) *Follower {
	return &Follower{traits: t, opts: o, clock: c}
}

// NewTrack returns the track of a find. Only one from a search over all sizes is tentative,
// as there are then so many places in which something can look like a target by chance.
func (f *Follower) NewTrack(a search.Answer) Track {
	f.labels.Reset(len(f.traits.Labels), 0)
	f.frames, f.score = 0, 0
	t := Track{Status: Tentative, Label: a.Guess, Confidence: a.Confidence, Presence: a.Presence, Place: a.Place, WhereOdds: a.Clues.Where, Seen: f.clock.Now}
	if !f.opts.AnySize() {
		t.Status = Confirmed
	}
	return t
}

// Begin starts on the present frame.
func (f *Follower) Begin(t *Track) {
	f.looks.Reset(len(f.traits.Labels), t.WhereOdds)
	f.Gaze, f.secondLooks = t.Expected(f.clock).Gaze, 0
}

// Step takes in a fixation of the picture that v places in the world.
func (f *Follower) Step(t *Track, g *models.Glimpse, v world.View) Verdict {
	// One look that is this far from centred still places and reads a target well.
	const nearEnough = 2
	looks, wasCentred, tentative := &f.looks, f.looks.Centred, t.Status == Tentative
	looks.Add(f.traits, g, v)
	if wasCentred {
		f.secondLooks += g.Presence
	}
	recognised := f.recognises(t, looks.Clues.What, looks.Labels)
	switch {
	case looks.Blank && !wasCentred:
		if !tentative {
			f.reassess(t, v)
		}
		return Missed
	case !looks.Centred && (tentative || !recognised || search.Misfit(f.traits, g) > nearEnough):
		f.Gaze = looks.At
		return LookAgain
	case tentative && looks.SecondLooks < search.MaxSecondLooks:
		f.Gaze = looks.SecondLook(f.traits)
		return LookAgain
	case tentative:
		return f.judge(t, v)
	}
	f.reassess(t, v)
	if !recognised {
		return Missed
	}
	t.update(looks.At, looks.Aspect, f.clock)
	return Seen
}

// judge weighs a tentative track's frame by its second looks. The demand is stiffer than a
// search's, since a live loop gives a chance likeness thousands of tries.
func (f *Follower) judge(t *Track, v world.View) Verdict {
	const (
		// The frames are samples of evidence, so this is a count at any frame rate.
		mostFrames = 5
		// In log odds above the threshold. Haste is the extra demand in the first frame,
		// which falls with the square of their number.
		hopeless, haste = -3, 2
	)
	t.update(f.looks.At, f.looks.Aspect, f.clock)
	f.frames++
	f.labels.Average(&models.Glimpse{Labels: f.looks.Labels}, f.looks.At, 1)
	f.score += f.logOdds(f.secondLooks/search.MaxSecondLooks, v) - math.Log(f.opts.Evidence.Threshold())
	label := floats.MaxIdx(f.labels.Labels)
	switch mean := f.score / f.frames; {
	case mean < hopeless || f.opts.Find != "" && f.traits.Labels[label] != f.opts.Find:
		return Refuted
	case mean > f.opts.Scan.Confirm+haste/(f.frames*f.frames):
		t.Status, t.Label, t.Confidence = Confirmed, f.traits.Labels[label], t.Presence*f.labels.Labels[label]
		return Seen
	case f.frames >= mostFrames:
		return Refuted
	}
	return Undecided
}

// Recover moves a track that was missed to a search's answer, if that is its target, and
// reports whether it did. The answer need not be as clear as for a new target.
func (f *Follower) Recover(t *Track, a search.Answer) bool {
	const (
		enough           = 2 // of What's log odds
		heights, octaves = 5, 0.7
	)
	expected := t.Expected(f.clock).Gaze
	near := expected.To(a.Gaze).Length() < heights*f.traits.TargetHeight && math.Abs(math.Log2(a.Gaze.Scale/expected.Scale)) < octaves
	if !near || !a.Found && a.Clues.What <= enough || !f.recognises(t, math.Inf(1), a.Labels) {
		return false
	}
	t.update(a.Gaze, a.Aspect, f.clock)
	if t.Status == Confirmed {
		f.believe(t, a.Presence, a.Labels)
	}
	return true
}

// recognises reports whether What's log odds and labels are those of a track's target.
// Far less is asked than of a new one.
func (f *Follower) recognises(t *Track, what float64, labels []float64) bool {
	const leastShare = 0.03 // under which it is another target
	return what > 0 && f.shareOf(t, labels) > leastShare
}

// logOdds weighs the present frame's clues, given What's.
func (f *Follower) logOdds(what float64, v world.View) float64 {
	clues := f.looks.Clues
	clues.What, clues.Size = what, f.looks.SizeClue(f.traits, v)
	return f.opts.Evidence.LogOdds(clues)
}

// reassess gives a track the confidence of the present frame.
func (f *Follower) reassess(t *Track, v world.View) {
	f.believe(t, search.Chance(f.logOdds(f.looks.Clues.What, v)), f.looks.Labels)
}

func (f *Follower) believe(t *Track, presence float64, labels []float64) {
	t.Presence, t.Confidence = presence, presence*f.shareOf(t, labels)
}

// shareOf returns the probability of a track's own label.
func (f *Follower) shareOf(t *Track, labels []float64) float64 {
	return labels[slices.Index(f.traits.Labels, t.Label)]
}
