package controller

import (
	"errors"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/steer"
	"example.org/saccade/controller/track"
)

// decider makes the loop's decisions. It touches no device, and knows the time only from
// the frames and the Pace, so a rig, the simulator and a replay decide alike.
type decider struct {
	memory
	seeker   *Seeker
	follower *track.Follower
	steering *steer.Steering // nil without a head
	fixedEye bool

	// Work on a find, in the middle of which the loop cannot be saved.
	searching progress
	expected  Answer      // where that began
	result    Result      // of the last search
	tentative track.Track // its find, while that is tentative
	answer    [1]Answer   // for the result, once the find has been judged

	thumbnail thumbnail // working memory for Idle
	step      *Step     // under way
	pace      Pace
}

func (d *decider) start(s *Seeker, rig Rig) {
	*d = decider{Hold: d.Hold, fixedEye: rig.FixedEye}
	if rig.Head != nil {
		d.steering = steer.New(rig, moveQueue{d})
		d.Head = d.steering.State
	}
	d.use(s)
}

// decide fills in a step from what it was given.
func (d *decider) decide(s *Step, pace Pace) {
	d.step, d.pace = s, pace
	s.Err = d.obeyAll()
	switch {
	case s.Err != nil:
	case s.Frame != nil:
		s.Err = d.see(s.Frame)
	case errors.Is(s.NoFrame, camera.ErrStalled):
		d.stall(s.NoFrame)
	default:
		d.badFrame(s.NoFrame)
	}
	s.State, s.Blind, s.View, s.Period, s.Seeker = d.state(), d.blind(), d.View, d.Clock.Period, d.seeker
	if d.following() {
		s.Tracks = append(s.Tracks, d.boxed(d.Target, d.View))
	}
}

// see places a frame in the world, and looks at it if it is usable.
func (d *decider) see(f *camera.Frame) error {
	d.Stalled, d.BadFrames = false, 0
	if err := f.Check(); err != nil {
		return err
	}
	d.Clock.Tick(f)
	if d.steering == nil {
		d.View = View{Size: f.Size()}
	} else if usable, err := d.locate(f); err != nil || !usable {
		return err
	}
	if d.Hold != running {
		return nil
	}
	if d.View.Size != d.Looked.View.Size { // the search was laid out for another picture
		d.searching.active = false
	}
	d.Looked.Frame, d.Looked.View = f.Seq, d.View
	return d.look()
}

var errNoTime = errors.New("controller: a head needs to know when each frame was taken, and this one has no Captured time; " +
	"a live source must set it, or be wrapped in camera.NewLatest, and a file cannot steer a head")

// locate finds the view from the head's pose, and reports whether the frame is usable.
func (d *decider) locate(f *camera.Frame) (usable bool, err error) {
	switch {
	case f.Captured.IsZero():
		return false, errNoTime
	case d.step.HeadFailed:
		return false, d.step.HeadFault
	}
	d.fault(d.step.HeadFault)
	if f.Size() != d.View.Size {
		d.steering.Overlays = nil // they are in the old picture's pixels
	}
	var sharp bool
	d.View, sharp = d.steering.Locate(f, d.step.Bearing, d.following())
	if live, trouble := d.steering.Live(f, d.View); !live || d.Hold != running {
		return false, d.handle(trouble)
	}
	ready, err := d.readyHead(f)
	return ready && sharp, err
}

// readyHead makes the moves that come before any looking: home at the start, those that
// test the head, and one that the owner has asked for. It reports whether none is under way.
func (d *decider) readyHead(f *camera.Frame) (ready bool, err error) {
	if d.steering.Cooled() {
		d.restartFromHome()
	}
	// Only now that the camera has shown that it works are the servos powered.
	if !d.steering.Started {
		d.steering.Start()
		return false, nil
	}
	trusted, trouble := d.steering.Verify(f, d.View, d.following())
	if err := d.handle(trouble); err != nil || !trusted {
		return false, err
	}
	if d.Request != nil && !d.Request.Faced {
		d.Request.Faced = true
		return false, d.steering.Visit(d.View, d.Request.Gaze)
	}
	return true, nil
}

// handle deals with a trouble that steering has found, or returns it if the loop cannot go on.
func (d *decider) handle(trouble error) error {
	switch {
	case errors.Is(trouble, steer.ErrStuck):
		d.fault(trouble)
	case errors.Is(trouble, steer.ErrFrozen):
		d.fault(trouble)
		d.restartFromHome()
	case errors.Is(trouble, steer.ErrOverlay):
		d.restartFromHome()
	default:
		return trouble
	}
	return nil
}

// stall gives up the head and the target when the camera falls silent.
func (d *decider) stall(cause error) {
	if d.Stalled {
		return
	}
	d.Stalled = true
	d.release()
	d.fault(cause)
	d.restartFromHome()
}

// badFrame reports one. A head is not left driven by a camera that gives nothing else.
func (d *decider) badFrame(cause error) {
	const tooMany = 10
	d.BadFrames++
	if d.BadFrames == tooMany && d.steering != nil {
		d.stall(cause)
	} else {
		d.fault(cause)
	}
}

// cancelWork gives up the target, with its event, and any search or request.
func (d *decider) cancelWork() {
	d.loseTarget()
	d.abandonSearch()
	d.Request = nil
	if d.steering != nil {
		d.steering.OverlayCheck.Active = false
	}
}

// restartFromHome cancels all work, and begins again from home.
func (d *decider) restartFromHome() {
	d.cancelWork()
	d.forget()
}

// forget is restartFromHome without the target's event.
func (d *decider) forget() {
	d.abandonSearch()
	d.Target, d.Request = track.Track{}, nil
	if d.steering != nil {
		d.steering.Started = false
	}
}

func (d *decider) abandonSearch() {
	d.searching.active, d.tentative, d.Spent = false, track.Track{}, cost{}
	d.Idle.wake()
}

func (d *decider) release() {
	if d.steering != nil {
		d.steering.Release()
	}
}

func (d *decider) emit(e Event) { d.step.Events = append(d.step.Events, e) }

func (d *decider) fault(err error) {
	if err != nil {
		d.emit(&Fault{err})
	}
}

// moveQueue turns steering's orders into a step's events, which Loop.act carries out.
type moveQueue struct{ d *decider }

func (q moveQueue) Pursue(c actuator.Course) { q.d.emit(appendPtr(&q.d.step.moves, Move{Course: c})) }

func (q moveQueue) Rest() { q.d.emit(appendPtr(&q.d.step.moves, Move{Rest: true})) }
