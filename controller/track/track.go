// Package track keeps a target from frame to frame, once a search has found it.
//
// A [Track] is what is known of one target, and a [Follower] updates that, usually
// with one fixation a frame and no search. A [Pursuit] filters its directions into a
// course for the head. Nothing here touches a clock, a device or a network.
package track

import (
	"cmp"
	"math"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
)

// Status is a track's stage of life.
type Status int

// A track goes from Tentative to Confirmed, Lost and Removed.
const (
	// Removed is no track, or one that is remembered only in case its target comes back.
	Removed Status = iota
	// Tentative is a find that has yet to hold up over several looks.
	Tentative
	// Confirmed is a target. It may have been missed in the last few frames.
	Confirmed
	// Lost has been missed for too long. The next search begins where it should be.
	Lost
)

// Track is one target over time.
type Track struct {
	// ID counts a loop's targets from 1. One that is lost and comes back at once keeps its own.
	ID     int
	Status Status
	Label  string
	// Confidence and Presence are as in an Answer, for the present frame.
	Confidence, Presence float64
	search.Place                  // where it was last seen
	Velocity             Velocity // as it was then

	WhereOdds float64       // the log odds with which it was first proposed, a clue to its confidence
	Seen      time.Duration // when it last was, by the Clock
	Sightings int           // the frames in which it has been, after the first
	Misses    int           // the frames in which it has been missed since
	Missing   time.Duration // how long those have taken, from the first on
}

// Velocity is in the world's degrees a second or, without a head, in pixels a second.
type Velocity struct{ X, Y float64 }

// Answer returns the track as an answer, which is Found if the track is confirmed.
func (t *Track) Answer() search.Answer {
	return search.Answer{Found: t.Status == Confirmed, Guess: t.Label, Confidence: t.Confidence, Presence: t.Presence, Place: t.Place}
}

// Expected returns the target where it should be in the present frame.
func (t *Track) Expected(c *Clock) search.Answer {
	// A velocity is trusted for about as long as a saccade of the head takes, and for at least a frame.
	seconds := min(c.Now-t.Seen, max(time.Second/3, c.Period)).Seconds()
	a := t.Answer()
	a.Gaze.X, a.Gaze.Y = t.Gaze.X+seconds*t.Velocity.X, t.Gaze.Y+seconds*t.Velocity.Y
	return a
}

// update takes in a sighting in the present frame.
func (t *Track) update(at camera.Gaze, aspect float64, c *Clock) {
	const (
		sizeGain     = 0.6 // sizes are measured more roughly than places, and change more slowly
		velocityKept = 0.3 // after a UsualPeriod, so that a faster camera averages over more frames
	)
	if before, seconds := t.Gaze, (c.Now - t.Seen).Seconds(); seconds > 0 {
		t.Sightings++
		kept := math.Pow(velocityKept, min(seconds/UsualPeriod.Seconds(), 1))
		gain := max(1-kept, 1/float64(t.Sightings))
		t.Velocity.X += gain * ((at.X-before.X)/seconds - t.Velocity.X)
		t.Velocity.Y += gain * ((at.Y-before.Y)/seconds - t.Velocity.Y)
		at.Scale = before.Scale + sizeGain*(at.Scale-before.Scale)
	}
	t.Gaze, t.Aspect, t.Seen, t.Misses, t.Missing = at, cmp.Or(aspect, t.Aspect), c.Now, 0, 0
}

// Miss notes that the target is not where it should be in the present frame, and
// reports whether that has gone on for too long. One miss never has.
func (t *Track) Miss(c *Clock) (tooLong bool) {
	const grace = 90 * time.Millisecond
	if t.Misses > 0 {
		t.Missing += c.Span
	}
	t.Misses++
	return t.Missing > grace
}

// IsBack reports whether a find is like this target, and this was lost only a moment ago.
func (t *Track) IsBack(a search.Answer, c *Clock) bool {
	const moment, octaves = 2 * time.Second, 0.5
	recent := (c.Now - t.Seen).Round(time.Millisecond) < moment
	return t.Status != Confirmed && recent && a.Guess == t.Label && math.Abs(math.Log2(a.Gaze.Scale/t.Gaze.Scale)) < octaves
}
