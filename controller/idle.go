package controller

import (
	"time"

	"example.org/saccade/camera"
)

// Nap is the longest that an empty live view goes unsearched, in case of a change too faint to tell.
const Nap = 5 * time.Second

// alert is how long every frame is searched after a change: with other noise, a doubtful target may yet be confirmed.
const alert = time.Second

// idleCheck spares the loop from searching a live view that has held nothing, while it stays the same.
type idleCheck struct {
	Searched thumbnail // as the last search began
	Changed  time.Time // when the view last did; zero if Searched is not of the last search
	Ended    time.Time // when the last search did, if it found nothing
}

// wake makes the next frame count as changed.
func (c *idleCheck) wake() { c.Changed, c.Ended = time.Time{}, time.Time{} }

func (c *idleCheck) foundNothing(at time.Time) { c.Ended = at }

// skips reports whether a frame needs no search. If it does need one, that must begin.
// It overwrites now.
func (c *idleCheck) skips(f *camera.Frame, now *thumbnail) bool {
	if f.Captured.IsZero() { // each frame of a file is owed its answer
		return false
	}
	now.read(f)
	if c.Changed.IsZero() || c.Ended.IsZero() || now.differs(&c.Searched) {
		c.Changed = f.Captured
	} else if c.Ended.Sub(c.Changed) >= alert && f.Captured.Sub(c.Ended) < Nap {
		return true
	}
	c.Searched, *now, c.Ended = *now, c.Searched, time.Time{}
	return false
}
