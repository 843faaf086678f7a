package controller

import (
	"cmp"
	"slices"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// Sighting is a followed target in one frame.
type Sighting struct {
	Frame     uint64
	View      View
	Label     string
	Gaze      camera.Gaze // its centre, in the world
	Fixations int         // made in this frame
	Computed  time.Duration
}

// watch is the loop's work on one frame.
type watch struct {
	*Loop
	frame *camera.Frame
	start time.Time
}

// run keeps the target that is held, else tries the one that was found, else searches.
func (w *watch) run() error {
	if w.held.active {
		if done, err := w.keepHold(); done || err != nil {
			return err
		}
	}
	if w.found.active {
		return w.try(true)
	}
	return w.search()
}

func (w *watch) keepHold() (bool, error) {
	switch verdict, err := w.follow(&w.held); {
	case err != nil:
		return false, err
	case verdict == seen:
		w.searching, w.found.active = false, false
		return true, w.track()
	}
	// The likeliest places are worth another look in the new frame before the rest get their first.
	w.searching = w.searching && w.Rig.FixedEye
	if w.held.misses++; w.held.misses > graceFrames {
		return false, w.lose()
	}
	return false, nil
}

func (w *watch) follow(f *follower) (verdict, error) {
	for f.enter(w.frame.Seq); ; {
		w.inTime()
		x, err := w.Seeker.glimpse(w.frame, w.view, w.eyeGaze(f.gaze), false, w.overlays())
		if err != nil {
			return missed, err
		}
		verdict := f.step(x.Glimpse, w.view, w.frame.Seq)
		x.Following, x.Answer, x.Stages.Decision = true, f.answer, w.Seeker.watch.lap()
		if w.fixated(x); verdict != lookAgain {
			return verdict, nil
		}
	}
}

func (w *watch) overlays() overlays {
	if w.neck == nil {
		return nil
	}
	return w.neck.witness.overlays
}

func (w *watch) inTime() bool { return w.Pace == nil || w.Pace(w.step.Fixations) }

// eyeGaze returns the gaze in the picture that is nearest to a place in the world.
func (w *watch) eyeGaze(place camera.Gaze) camera.Gaze {
	gaze := w.view.Picture(place)
	if w.Rig.FixedEye {
		centre := middle(w.Seeker.eye.Manifest(), w.view.Size)
		gaze.X, gaze.Y = centre.X, centre.Y
	}
	return w.Seeker.inside(gaze, w.view.Size)
}

// search takes the search as far as the frame allows, and at least one fixation.
func (w *watch) search() error {
	if novel := w.novelty(); !w.searching || novel {
		if novel || !w.idle() {
			w.lull.wake()
		} else if w.lull.spares(w.frame) {
			return nil
		}
		var expected *Answer
		switch w.startled = novel || w.bidden != nil; {
		case w.bidden != nil:
			w.expected, expected, w.bidden = Answer{Gaze: *w.bidden}, &w.expected, nil
		case novel:
			expected = &w.expected
		case w.found.active:
			w.expected, expected = w.found.expected(w.frame.Seq), &w.expected
		case w.held.active || w.recall:
			w.expected, expected, w.recall = w.held.expected(w.frame.Seq), &w.expected, false
		}
		w.searching, w.next, w.awaited = true, w.Seeker.begin(w.view, expected), false
	}
	for first := true; w.inTime() || first; first = false {
		if w.neck != nil && !w.awaited && !w.eyeReaches(w.next.Gaze) {
			w.awaited = true
			return w.neck.face(w.view, w.next.Gaze)
		}
		x, err := w.Seeker.fixate(w.frame, w.view, w.eyeGaze(w.next.Gaze), w.next.Glance, w.overlays())
		if err != nil {
			return err
		}
		w.fixated(x)
		d := x.Decision
		if d.Action == Done {
			w.searching, w.result = false, w.Seeker.result(w.frame, w.view, d)
			w.result.Saccades, w.result.Computed = w.result.Saccades+w.spent.Saccades, w.result.Computed+w.spent.Computed
			return w.conclude()
		}
		w.next, w.awaited = d.Prospect, false
	}
	w.step.Cut = true
	return nil
}

// idle reports whether nothing but a change in the picture calls for a search.
func (w *watch) idle() bool {
	return !w.held.active && !w.found.active && !w.recall && w.bidden == nil && (w.neck == nil || w.neck.idle())
}

// novelty reports whether something has just come into a resting head's view, and
// if so makes that the expected target. It cuts into a search only once, so that a
// busy scene cannot keep every search from its end.
func (w *watch) novelty() bool {
	// digitShare is about how much of a changed area's height its target takes.
	const digitShare = 0.45
	if w.neck == nil || w.neck.driven || w.held.active || w.found.active || w.Seeker.search.opts.Rule != models.Scan {
		return false
	}
	area := w.neck.witness.change(w.frame, w.view)
	if area.Empty() || w.searching && w.startled {
		return false
	}
	w.expected = Answer{Gaze: w.view.World(camera.Gaze{
		X: float64(area.Min.X+area.Max.X) / 2, Y: float64(area.Min.Y+area.Max.Y) / 2,
		Scale: digitShare * float64(area.Dy()) / w.Seeker.eye.Manifest().TargetHeight,
	})}
	return true
}

// eyeReaches reports whether a place can be read without turning the head. A scan
// keeps to its picture, and a pack of one scale needs its whole fovea in that.
func (w *watch) eyeReaches(place camera.Gaze) bool {
	g := w.view.Picture(place)
	if w.Rig.FixedEye {
		return distance(g, w.eyeGaze(place)) < 1
	}
	margin := float64(w.Seeker.eye.Manifest().Fovea.Size) / 2 * g.Scale
	return w.Seeker.search.opts.Rule == models.Scan || min(g.X, g.Y, float64(w.view.Size.X)-g.X, float64(w.view.Size.Y)-g.Y) >= margin
}

// conclude acts on a finished search.
func (w *watch) conclude() error {
	best, opts := w.result.Answers[0], &w.Seeker.search.opts
	switch {
	case opts.All || opts.Rule == models.Memoryless:
		return w.report()
	case w.held.active && w.held.resume(best, w.frame.Seq):
		return w.track()
	case w.found.active && w.found.resume(best, w.frame.Seq):
		return w.try(false)
	}
	if w.found.active = false; !best.Found {
		return w.nothing()
	}
	if w.found.start(best, w.frame.Seq); !w.found.onTrial || w.held.isBack(best, w.frame.Seq) {
		w.found.onTrial = false
		return w.hold()
	}
	if w.Rig.FixedEye && !w.centred(best.Gaze) {
		return w.neck.face(w.view, best.Gaze)
	}
	return w.try(false)
}

// try gives a find one more frame in which to be confirmed. If it may have moved
// since the last, and is not where it was, it is sought.
func (w *watch) try(mayHaveMoved bool) error {
	start := time.Now()
	verdict, err := w.follow(&w.found)
	w.result.Frame, w.result.View, w.result.Computed = w.frame.Seq, w.view, w.result.Computed+time.Since(start)
	if verdict == missed {
		w.found.misses++
	}
	switch {
	case err != nil || verdict == pending:
		return err
	case verdict == seen:
		w.searching = false
		return w.hold()
	case verdict == missed && mayHaveMoved && !w.Rig.FixedEye && w.found.misses <= graceFrames:
		w.searching = false
		return w.search()
	}
	w.answers[0] = w.found.answer
	w.searching, w.found.active, w.answers[0].Found, w.result.Answers = false, false, false, w.answers[:]
	return w.nothing()
}

// nothing ends a search that has found nothing. It says so unless a target may yet come back.
func (w *watch) nothing() error {
	if w.held.active {
		return nil
	}
	return w.report()
}

// hold makes the find the target, and answers with it.
func (w *watch) hold() error {
	if w.held.active {
		if err := w.lose(); err != nil {
			return err
		}
	}
	w.held, w.found, w.recall = w.found, w.held, false
	w.result.Answers = append(w.answers[:0], w.held.answer)
	return w.report()
}

// report gives the result, unless the head goes on to search another view.
func (w *watch) report() (err error) {
	more := false
	if w.result.Answers[0].Found {
		// Of several, the one that the head is on: which is surest changes with the noise.
		middle := w.view.World(middle(w.Seeker.eye.Manifest(), w.view.Size))
		err = w.keepOn(slices.MinFunc(w.result.Answers, func(a, b Answer) int {
			return cmp.Compare(distance(middle, a.Gaze), distance(middle, b.Gaze))
		}).Gaze)
	} else if w.neck != nil {
		more, err = w.neck.roam(w.frame, w.view)
	}
	if w.spent = w.result; err != nil || more {
		return err
	}
	if w.spent = (Result{}); !w.result.Answers[0].Found {
		w.lull.endedInVain(w.frame.Captured)
	}
	if w.Report == nil {
		return nil
	}
	return w.Report(w.result)
}

func (w *watch) track() error {
	if err := w.keepOn(w.held.answer.Gaze); err != nil || w.Track == nil {
		return err
	}
	return w.Track(w.sighting())
}

func (w *watch) lose() error {
	if w.neck != nil {
		w.neck.lose()
	}
	if w.held.active, w.recall = false, true; w.Lost == nil {
		return nil
	}
	return w.Lost(w.sighting())
}

func (w *watch) sighting() Sighting {
	return Sighting{w.seq, w.view, w.held.answer.Guess, w.held.answer.Gaze, w.step.Fixations, time.Since(w.start)}
}

// centred reports whether the fovea in the middle of the frame covers a place,
// however large a target it holds.
func (w *watch) centred(place camera.Gaze) bool {
	m := w.Seeker.eye.Manifest()
	centre := w.view.World(middle(m, w.view.Size))
	centre.Scale = min(centre.Scale, place.Scale)
	return distance(centre, place) <= 0.75*m.What.Reach
}

func (w *watch) keepOn(place camera.Gaze) error {
	if w.neck == nil {
		return nil
	}
	return w.neck.keepOn(w.frame, w.view, place, place.Scale*w.Seeker.eye.Manifest().TargetHeight, w.held.active)
}
