package controller

import (
	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/steer"
	"example.org/saccade/controller/track"
)

// search takes a search as far as the frame's time allows, and at least one fixation.
func (d *decider) search() error {
	if change := d.change(); change != nil || !d.searching.active {
		if change != nil || !d.idle() {
			d.Idle.wake()
		} else if d.Idle.skips(d.step.Frame, &d.thumbnail) {
			return nil
		}
		d.beginSearch(change)
	}
	s := &d.searching
	for made := 0; d.inTime() || made == 0; made++ {
		if d.steering != nil && !s.faced && !d.eyeReaches(s.next.Gaze) {
			s.faced = true
			return d.steering.Face(d.View, s.next.Gaze)
		}
		x, err := d.seeker.step(d.step.Frame, d.View, d.eyeGaze(s.next.Gaze), s.next.Glance, d.overlays())
		if err != nil {
			return err
		}
		d.recordFixation(x)
		if x.Decision.Action == search.Done {
			s.active, d.result = false, d.seeker.result(d.step.Frame, d.View, x.Decision.Stop)
			d.result.Saccades += d.Spent.Saccades
			d.result.Computed += d.Spent.Computed
			return d.useResult()
		}
		s.next, s.faced = x.Decision.Prospect, false
	}
	d.step.Cut = true
	return nil
}

// beginSearch starts where a target is most expected, given any change in the picture.
func (d *decider) beginSearch(change *camera.Gaze) {
	expected, urgent := &d.expected, d.Request != nil || change != nil
	switch {
	case d.Request != nil:
		*expected, d.Request = Answer{Gaze: d.Request.Gaze}, nil
	case change != nil:
		*expected = Answer{Gaze: *change}
	case d.confirming():
		*expected = d.tentative.Expected(&d.Clock)
	case d.following():
		*expected = d.Target.Expected(&d.Clock)
	case d.Target.Status == track.Lost:
		*expected, d.Target.Status = d.Target.Expected(&d.Clock), track.Removed
	default:
		expected = nil
	}
	d.searching = progress{active: true, next: d.seeker.begin(d.View, expected), urgent: urgent}
}

// idle reports whether nothing but a change in the picture calls for a search.
func (d *decider) idle() bool {
	return d.Target.Status == track.Removed && !d.confirming() && d.Request == nil && (d.steering == nil || d.steering.Idle())
}

// change returns the place in the world of something that has just come into a resting head's
// view, or nil. It cuts into a search only once, so that a busy scene cannot keep every search from its end.
func (d *decider) change() *camera.Gaze {
	// share is about how much of a changed area's height its target takes.
	const share = 0.45
	if d.steering == nil || d.steering.Driven || d.following() || d.confirming() || !d.seeker.Opts().AnySize() {
		return nil
	}
	area := d.steering.Change(d.step.Frame, d.View)
	if area.Empty() || d.searching.active && d.searching.urgent {
		return nil
	}
	return new(d.View.World(camera.Gaze{
		X: float64(area.Min.X+area.Max.X) / 2, Y: float64(area.Min.Y+area.Max.Y) / 2,
		Scale: share * float64(area.Dy()) / d.seeker.traits.TargetHeight,
	}))
}

func (d *decider) inTime() bool { return d.pace == nil || d.pace(d.step.Fixations) }

func (d *decider) recordFixation(x Fixation) {
	d.step.Fixations++
	d.step.Stages.Add(x.Stages)
	d.emit(appendPtr(&d.step.fixations, x))
}

func (d *decider) overlays() steer.Overlays {
	if d.steering == nil {
		return nil
	}
	return d.steering.Overlays
}

// eyeGaze returns the gaze in the picture that comes nearest to a place in the world.
func (d *decider) eyeGaze(place camera.Gaze) camera.Gaze {
	gaze := d.View.Picture(place)
	if d.fixedEye {
		middle := d.middle()
		gaze.X, gaze.Y = middle.X, middle.Y
	}
	return d.seeker.inside(gaze, d.View.Size)
}

// eyeReaches reports whether a place can be read without turning the head. A search over
// all sizes keeps to its picture, and one at a single scale needs its whole fovea in that.
func (d *decider) eyeReaches(place camera.Gaze) bool {
	gaze := d.View.Picture(place)
	if d.fixedEye {
		return gaze.To(d.eyeGaze(place)).Length() < 1
	}
	return d.seeker.Opts().AnySize() || d.View.Holds(gaze, float64(d.seeker.traits.FoveaSize)/2*gaze.Scale)
}

// centred reports whether the fovea in the middle of the frame covers a place,
// however large a target it holds.
func (d *decider) centred(place camera.Gaze) bool {
	middle := d.View.World(d.middle())
	middle.Scale = min(middle.Scale, place.Scale)
	return d.seeker.traits.Covers(middle.To(place).Length()) == 1
}
