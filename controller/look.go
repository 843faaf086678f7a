package controller

import (
	"cmp"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/track"
)

// look is the work on one frame: follow the target, else confirm a find, else search.
func (d *decider) look() error {
	if d.following() {
		verdict, err := d.follow(&d.Target)
		if err != nil {
			return err
		}
		if verdict == track.Seen {
			d.searching.active, d.tentative = false, track.Track{}
			return d.pursueTarget()
		}
		// Search anew, as the likeliest places deserve a look in this frame before the rest get
		// their first. A fixed eye would never get further, since it needs a frame for each look.
		d.searching.active = d.searching.active && d.fixedEye
		if d.Target.Miss(&d.Clock) {
			d.loseTarget()
		}
	}
	if d.confirming() {
		return d.confirm(inLaterFrame)
	}
	return d.search()
}

func (d *decider) confirming() bool { return d.tentative.Status == track.Tentative }

// follow looks for a track's target where that should be, usually with one fixation.
func (d *decider) follow(t *track.Track) (track.Verdict, error) {
	verdict := track.LookAgain
	for d.follower.Begin(t); verdict == track.LookAgain; {
		_ = d.inTime() // Pace must hear of every fixation, though following is never put off
		x := Fixation{Following: true, Gaze: d.eyeGaze(d.follower.Gaze)}
		glimpse, err := d.seeker.glimpse(d.step.Frame, &x, false, d.overlays())
		if err != nil {
			return verdict, err
		}
		verdict = d.follower.Step(t, glimpse, d.View)
		x.Stages.Decision = d.seeker.lap()
		d.recordFixation(x)
	}
	return verdict, nil
}

// useResult acts on a search that has ended. Its answer may be a target that was missed, or a new one.
func (d *decider) useResult() error {
	best := d.result.Answers[0]
	switch opts := d.seeker.Opts(); {
	case opts.All || !opts.Remembers():
		return d.steerAndReport()
	case d.following() && d.follower.Recover(&d.Target, best):
		return d.pursueTarget()
	case d.confirming() && d.follower.Recover(&d.tentative, best):
		return d.confirm(inSameFrame)
	case !best.Found:
		d.tentative = track.Track{}
		return d.reportNothing()
	}
	d.tentative = d.follower.NewTrack(best)
	if d.Target.IsBack(best, &d.Clock) {
		d.tentative.ID, d.tentative.Status = d.Target.ID, track.Confirmed
	}
	switch {
	case !d.confirming():
		return d.adopt()
	case d.fixedEye && !d.centred(best.Gaze):
		return d.steering.Face(d.View, best.Gaze)
	}
	return d.confirm(inSameFrame)
}

// The values of confirm's argument.
const inSameFrame, inLaterFrame = false, true

// confirm gives the tentative track one more frame in which to hold up. If it may have moved
// since it was seen, and is not where it was, it is searched for.
func (d *decider) confirm(mayHaveMoved bool) error {
	before := d.step.Stages.Total()
	verdict, err := d.follow(&d.tentative)
	if err != nil {
		return err
	}
	d.result.Frame, d.result.View = d.Looked.Frame, d.View
	d.result.Computed += d.step.Stages.Total() - before
	if verdict == track.Undecided {
		return nil
	}
	d.searching.active = false
	if verdict == track.Seen {
		return d.adopt()
	}
	if verdict == track.Missed && mayHaveMoved && !d.fixedEye && !d.tentative.Miss(&d.Clock) {
		return d.search()
	}
	d.answerWith(d.tentative)
	d.tentative = track.Track{}
	return d.reportNothing()
}

// adopt makes the find, now confirmed, the target, in place of any other.
func (d *decider) adopt() error {
	d.loseTarget()
	d.Target, d.tentative = d.tentative, track.Track{}
	if d.Target.ID == 0 {
		d.LastID++
		d.Target.ID = d.LastID
	}
	d.answerWith(d.Target)
	return d.steerAndReport()
}

func (d *decider) answerWith(t track.Track) {
	t = d.boxed(t, d.View)
	d.result.Answers = append(d.answer[:0], t.Answer())
}

// reportNothing reports a search that has found nothing, unless the target may yet come back.
func (d *decider) reportNothing() error {
	if d.following() {
		return nil
	}
	return d.steerAndReport()
}

// steerAndReport turns the head to what was found, and gives the result. If nothing was, and
// the head has other views to explore, the result waits for the last of those.
func (d *decider) steerAndReport() error {
	if d.result.Answers[0].Found {
		// Of several, the one that the head is on: which is surest changes with the noise.
		middle := d.View.World(d.middle())
		nearest := slices.MinFunc(d.result.Answers, func(a, b Answer) int {
			return cmp.Compare(middle.To(a.Gaze).Length(), middle.To(b.Gaze).Length())
		})
		if err := d.centre(nearest.Gaze); err != nil {
			return err
		}
	} else if d.steering != nil && d.steering.MoveOn(d.step.Frame, d.View) {
		d.Spent = cost{d.result.Saccades, d.result.Computed}
		return nil
	} else {
		d.Idle.Ended = d.step.Frame.Captured
	}
	d.Spent, d.step.result = cost{}, d.result
	d.emit(&d.step.result)
	return nil
}

// pursueTarget turns the head after the target, which has been seen in this frame, and says so.
func (d *decider) pursueTarget() error {
	err := d.centre(d.Target.Gaze)
	if err == nil {
		d.emitSighting()
	}
	return err
}

// loseTarget gives up the target, if there is one, and says so.
func (d *decider) loseTarget() {
	if !d.following() {
		return
	}
	if d.steering != nil {
		d.steering.Lose()
	}
	d.Target.Status = track.Lost
	d.emitSighting()
}

func (d *decider) emitSighting() {
	d.emit(appendPtr(&d.step.sightings, Sighting{
		Lost: !d.following(), Track: d.boxed(d.Target, d.Looked.View), Frame: d.Looked.Frame, View: d.Looked.View, Fixations: d.step.Fixations,
	}))
}

// boxed returns a track with its box in a view.
func (d *decider) boxed(t track.Track, v View) track.Track {
	t.Place = t.In(v, d.seeker.traits, t.Label)
	return t
}

// centre turns the head, if there is one, to a target in the world.
func (d *decider) centre(target camera.Gaze) error {
	if d.steering == nil {
		return nil
	}
	return d.steering.Centre(d.step.Frame, d.View, target, target.Scale*d.seeker.traits.TargetHeight, d.following())
}

// middle returns the gaze in the middle of the picture.
func (d *decider) middle() camera.Gaze { return search.Middle(d.seeker.traits, d.View.Size) }
