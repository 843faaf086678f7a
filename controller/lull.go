package controller

import (
	"time"

	"example.org/saccade/camera"
)

// Nap is the longest that an empty live view goes unsearched, in case of a change too faint to tell.
const Nap = 5 * time.Second

// alert is how long every frame is searched after a change: with other noise, a doubtful target may yet be confirmed.
const alert = time.Second

// lull spares the loop from searching a live view that has held nothing, while it stays the same.
type lull struct {
	searched, now mosaic    // as the last search began, and of the present frame
	changed       time.Time // when the view last did; zero if searched is not of the last search
	vain          time.Time // when the last search ended, if it found nothing
}

// wake makes the next frame count as changed.
func (l *lull) wake() { l.changed, l.vain = time.Time{}, time.Time{} }

func (l *lull) endedInVain(at time.Time) { l.vain = at }

// spares reports whether a frame needs no search. If it does need one, that must begin.
func (l *lull) spares(f *camera.Frame) bool {
	if f.Captured.IsZero() { // each frame of a file is owed its answer
		return false
	}
	if l.now.read(f); l.changed.IsZero() || l.vain.IsZero() || l.now.differs(&l.searched) {
		l.changed = f.Captured
	} else if l.vain.Sub(l.changed) >= alert && f.Captured.Sub(l.vain) < Nap {
		return true
	}
	l.searched, l.now, l.vain = l.now, l.searched, time.Time{}
	return false
}
