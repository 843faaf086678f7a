package controller

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

const (
	// graceFrames is how many frames in a row a target may be missed before it is lost.
	graceFrames = 3
	// keep is What's log odds above which a target that is being followed is still
	// there. It is far below what a new one needs.
	keep = 0
	// retake is those above which it is taken up again in another place.
	retake = 2
	// unlike is the probability of its own label under which it is another target.
	unlike = 0.03
	// trialFrames is how many frames a find has in which to be confirmed.
	trialFrames = 5
	// haste is the extra log odds that confirm a find in its first frame. The
	// demand falls with the square of the number of frames.
	haste = 2
)

// verdict is what a follower makes of a frame.
type verdict int

const (
	lookAgain verdict = iota // at follower.gaze, in the same frame
	seen
	missed
	refuted // a find is there, but is no target
	pending // a find is neither confirmed nor refuted yet
)

// follower keeps one target from frame to frame, with What alone. A new one is
// first on trial: it must hold up over several views. Like Search, it touches no
// clock, device or model.
type follower struct {
	manifest *models.Manifest
	opts     *Opts

	active, onTrial bool
	answer          Answer
	seq             uint64        // the frame in which it was last seen
	velocity        camera.Offset // in the world, per frame
	sightings       int           // the frames in which it was
	misses          int           // those since then

	gaze  camera.Gaze // the next look, in the world
	now   spot        // the looks at the present frame
	views float64     // the sum of What's log odds in those after it was centred
	trial site        // all looks of the trial
	score float64     // the sum over its frames of the log odds above the threshold
}

func (f *follower) start(a Answer, seq uint64) {
	f.trial.start(len(a.labels))
	a.labels = append(f.answer.labels[:0], a.labels...)
	*f = follower{
		manifest: f.manifest, opts: f.opts, now: f.now, trial: f.trial,
		active: true, onTrial: f.opts.Rule == models.Scan, answer: a, seq: seq,
	}
}

// expected returns the target where it should be in a frame.
func (f *follower) expected(seq uint64) Answer {
	const blindFor = 10 // frames, as in a saccade of the head
	a, frames := f.answer, float64(min(seq-f.seq, blindFor))
	a.Gaze.X, a.Gaze.Y = a.Gaze.X+frames*f.velocity.X, a.Gaze.Y+frames*f.velocity.Y
	return a
}

// enter prepares for the looks at a frame.
func (f *follower) enter(seq uint64) {
	f.now.start(len(f.manifest.Labels), f.answer.where)
	f.gaze, f.views = f.expected(seq).Gaze, 0
}

func (f *follower) step(g *models.Glimpse, v View, seq uint64) verdict {
	// One look that is this far from centred still places and reads a target well.
	const nearEnough = 2
	wasCentred := f.now.centred
	f.now.add(f.manifest, g, v)
	if wasCentred {
		f.views += g.Presence
	}
	switch {
	case f.now.blank && !wasCentred:
		f.reassess(v)
		return missed
	case !f.now.centred && (f.onTrial || misfit(f.manifest, g) > nearEnough || !f.recognises(f.now.presence, f.now.labels)):
		f.gaze = f.now.at
		return lookAgain
	case f.onTrial && f.now.views < len(otherViews):
		f.gaze = otherView(f.manifest, f.now.at, f.now.views)
		return lookAgain
	case f.onTrial:
		return f.judge(v, seq)
	}
	if f.reassess(v); !f.recognises(f.now.presence, f.now.labels) {
		return missed
	}
	f.moveTo(f.now.at, seq)
	return seen
}

// clues returns what speaks for the target in the present frame, given What's log odds.
func (f *follower) clues(what float64, v View) models.Clues {
	return models.Clues{What: what, Where: f.now.where, Clearance: f.now.clearance, Size: sizeClue(v, f.now.at.Scale*f.manifest.TargetHeight)}
}

// reassess gives a confirmed target the confidence of the present frame.
func (f *follower) reassess(v View) {
	if !f.onTrial {
		f.believe(chanceOf(oddsOf(f.opts.Evidence.LogOdds(f.clues(f.now.presence, v)))), f.now.labels)
	}
}

func (f *follower) believe(presence float64, labels []float64) {
	f.answer.Presence, f.answer.Confidence = presence, presence*f.shareOf(labels)
}

// shareOf returns the probability of the target's own label.
func (f *follower) shareOf(labels []float64) float64 {
	return labels[slices.Index(f.manifest.Labels, f.answer.Guess)]
}

func (f *follower) recognises(presence float64, labels []float64) bool {
	return presence > keep && f.shareOf(labels) > unlike
}

// judge weighs a frame of the trial by its shifted views. A live loop sees thousands
// of views where a search sees one, so a chance likeness gets as many tries.
func (f *follower) judge(v View, seq uint64) verdict {
	const hopeless = -3
	evidence := f.opts.Evidence
	f.moveTo(f.now.at, seq)
	f.trial.add(&models.Glimpse{Labels: f.now.labels}, f.now.at, 1)
	f.score += evidence.LogOdds(f.clues(f.views/float64(len(otherViews)), v)) - math.Log(evidence.Threshold())
	label, frames := floats.MaxIdx(f.trial.labels), f.trial.weight
	switch mean := f.score / frames; {
	case mean < hopeless || f.opts.Find != "" && f.manifest.Labels[label] != f.opts.Find:
		return refuted
	case mean > f.opts.Scan.Confirm+haste/(frames*frames):
		f.onTrial, f.answer.Guess, f.answer.Confidence = false, f.manifest.Labels[label], f.answer.Presence*f.trial.labels[label]
		return seen
	case frames >= trialFrames:
		return refuted
	}
	return pending
}

func (f *follower) moveTo(at camera.Gaze, seq uint64) {
	// Sizes are measured more roughly than places, and change more slowly.
	const sizeGain, velocityGain = 0.6, 0.7
	if before, frames := f.answer.Gaze, float64(seq-f.seq); frames > 0 {
		f.sightings++
		gain := max(velocityGain, 1/float64(f.sightings))
		f.velocity.X += gain * ((at.X-before.X)/frames - f.velocity.X)
		f.velocity.Y += gain * ((at.Y-before.Y)/frames - f.velocity.Y)
		at.Scale = before.Scale + sizeGain*(at.Scale-before.Scale)
	}
	f.answer.Gaze, f.seq, f.misses = at, seq, 0
}

// isBack reports whether a find is like the target that was lost a moment ago. It then needs no trial.
func (f *follower) isBack(a Answer, seq uint64) bool {
	const frames = 60
	return !f.active && a.Guess == f.answer.Guess && seq-f.seq < frames && math.Abs(math.Log2(a.Gaze.Scale/f.answer.Gaze.Scale)) < 0.5
}

// resume takes up a search's answer if that is the target that was missed. It need
// not be as clear as a new one.
func (f *follower) resume(a Answer, seq uint64) bool {
	const heights, octaves = 5, 0.7
	expected := f.expected(seq).Gaze
	same := (a.Found || a.what > retake) && f.recognises(math.Inf(1), a.labels) && distance(expected, a.Gaze) < heights*f.manifest.TargetHeight &&
		math.Abs(math.Log2(a.Gaze.Scale/expected.Scale)) < octaves
	if same {
		f.moveTo(a.Gaze, seq)
	}
	if same && !f.onTrial {
		f.believe(a.Presence, a.labels)
	}
	return same
}
