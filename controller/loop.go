package controller

import (
	"context"
	"errors"
	"io"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// Pace is asked before each fixation, with the number already made in the frame,
// whether there is time for it. The first is made whatever it says.
type Pace func(fixations int) bool

// FrameBudget is how long a search should stay on one live frame before it takes a newer one.
const FrameBudget = 25 * time.Millisecond

// Deadline allows fixations until d has passed since a frame's first.
func Deadline(now func() time.Time, d time.Duration) Pace {
	var start time.Time
	return func(fixations int) bool {
		if fixations == 0 {
			start = now()
		}
		return now().Sub(start) < d
	}
}

// Loop searches a source's frames until it finds a target, follows that until it
// is lost, and searches again. With Opts.All, or under the memoryless rule, it only
// searches. The eye goes to each gaze at once, and the head follows.
//
// A live view that has held nothing for a second is searched only after each Nap,
// and at once in any frame in which it has changed. Frames from files are all searched.
type Loop struct {
	Seeker *Seeker
	Source camera.Source
	// Rig, if it has a Head, carries the camera.
	Rig Rig
	// Pace, if not nil, limits the work on one frame. An unfinished search goes
	// on in the next.
	Pace Pace
	// Report, if not nil, is given each result, which is valid during the call. A search
	// that the head carries on through other views has one. An error ends the loop.
	Report func(Result) error
	// Track and Lost, if not nil, are likewise told of each later frame in which the
	// target is followed, and of the one in which it is given up.
	Track, Lost func(Sighting) error
	// Fault, if not nil, is told of what the loop outlasts: a *camera.BadFrameError,
	// the start of a camera.ErrStalled, ErrStuck, ErrFrozen, and the head's passing troubles.
	Fault func(error)
	// Remote, if not nil, brings commands from other goroutines.
	Remote    *Remote
	Observers []Observer

	neck           *neck // nil without a head
	started, blind bool
	view           View // of the last frame that was read
	seq            uint64
	orders         []order
	step           Step  // the one under way
	shared         bool  // its frame has left the loop, and may be kept
	latest         View  // of the last frame that arrived
	hold           State // Paused, Stopped or none
	// Where the next search has been told to begin, and whether the head has been sent there.
	bidden *camera.Gaze
	heeded bool

	searching bool
	next      Prospect // while searching
	startled  bool     // the search began at a change in the picture
	awaited   bool     // the head has been sent to next
	spent     Result   // on the earlier views of an exploration
	lull      lull

	result      Result    // of the last search
	answers     [1]Answer // of that, once its find has been on trial
	held, found follower  // the target, and a find that is still on trial
	expected    Answer
	recall      bool // the next search begins where the target was lost
}

// Forget drops the target and any search under way without an event, and starts
// again from home. It may be called from Report and Track.
func (l *Loop) Forget() {
	l.forget()
	for _, o := range l.Observers {
		if o.Forget != nil {
			o.Forget()
		}
	}
}

func (l *Loop) forget() {
	l.started, l.bidden = false, nil
	l.dropTargets()
}

func (l *Loop) dropTargets() {
	fresh := follower{manifest: l.Seeker.eye.Manifest(), opts: &l.Seeker.search.opts}
	l.searching, l.recall, l.spent, l.held, l.found = false, false, Result{}, fresh, fresh
	l.lull.wake()
}

// Run loops until the source ends, which is no error, or ctx does. It halts the
// head however it ends, a panic included.
func (l *Loop) Run(ctx context.Context) (err error) {
	if head := l.Rig.Head; head != nil {
		// Also when ctx ends while the loop is stuck, as in a write to a full pipe.
		defer context.AfterFunc(ctx, func() { _ = head.Halt() })()
		defer func() {
			if errors.Is(err, actuator.ErrHalted) && ctx.Err() != nil {
				err = ctx.Err()
			}
			if halt := head.Halt(); halt != nil {
				err = halt // servos left driven matter more than why the loop ended
			}
		}()
		l.neck = &neck{Rig: l.Rig, move: l.move}
	}
	l.Remote.change(func() { l.Remote.head = l.Rig.Head })
	defer l.Remote.change(func() { l.Remote.ended = true })
	switch {
	case l.Seeker == nil || l.Source == nil:
		return errors.New("controller: a loop needs a Seeker and a Source")
	case l.neck == nil && l.Rig.FixedEye:
		return errors.New("controller: a fixed eye needs a head")
	case l.neck != nil && !(l.Rig.FieldOfView > 0 && l.Rig.FieldOfView < 180 && l.Rig.Roll > -90 && l.Rig.Roll < 90):
		return errors.New("controller: a head needs a field of view between 0 and 180 degrees, and a roll of less than 90")
	}
	for l.forget(); ctx.Err() == nil; {
		frame, err := l.Source.Next(ctx)
		_, bad := errors.AsType[*camera.BadFrameError](err)
		switch {
		case err == nil:
			if err = l.turn(Step{Frame: &frame}); !l.shared {
				camera.Recycle(l.Source, frame)
			}
		case errors.Is(err, camera.ErrStalled) || bad && l.Fault != nil:
			err = l.turn(Step{NoFrame: err})
		case errors.Is(err, io.EOF):
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// turn carries out the commands, deals with what the source gave, and tells the observers.
func (l *Loop) turn(given Step) error {
	start, s := time.Now(), &l.step
	*s, l.shared = given, false
	switch s.Err = l.catchUp(); {
	case s.Err != nil:
	case s.Frame != nil:
		l.blind, s.Err = false, l.handle(s.Frame)
	case errors.Is(s.NoFrame, camera.ErrStalled):
		s.Err = l.outlast(s.NoFrame)
	default:
		l.fault(s.NoFrame)
	}
	if s.State, s.Blind, s.Computed = l.State(), l.Blind(), time.Since(start); l.held.active {
		s.Target, s.Velocity = l.held.answer, l.held.velocity
	}
	s.Target.Found = l.held.active
	for _, o := range l.Observers {
		if step := *s; o.Step != nil {
			step.Frame = l.show(step.Frame, o)
			o.Step(step)
		}
	}
	return s.Err
}

func (l *Loop) move(m Move) error {
	if m.Rest {
		m.Err = l.Rig.Head.Rest()
	} else {
		m.Err = l.Remote.pursue(l.Rig.Head, m.Course)
	}
	tell(l.Observers, func(o *Observer) func(Move) { return o.Move }, m)
	if m.Rest && !errors.Is(m.Err, actuator.ErrHalted) {
		l.fault(m.Err) // the head keeps trying, which it could not if the loop ended
		return nil
	}
	return m.Err
}

// Blind reports whether the camera has stalled or frozen, and has not come back.
func (l *Loop) Blind() bool { return l.blind || l.neck != nil && l.neck.frozen }

func (l *Loop) fault(err error) {
	if err != nil && l.Fault != nil {
		l.Fault(err)
	}
}

// outlast gives up the target and the head while the camera is silent.
func (l *Loop) outlast(stall error) (err error) {
	if l.blind {
		return nil
	}
	if l.neck != nil {
		err = l.neck.release()
	}
	l.blind = true
	if l.fault(stall); err == nil {
		err = l.startOver()
	}
	return err
}

// letGo gives up the target, with its event, and any search under way.
func (l *Loop) letGo() (err error) {
	if l.held.active {
		err = (&watch{Loop: l, start: time.Now()}).lose()
	}
	if l.neck != nil {
		l.neck.overlay.active = false
	}
	l.searching, l.found.active, l.spent, l.bidden, l.heeded = false, false, Result{}, nil, false
	l.lull.wake()
	return err
}

func (l *Loop) startOver() error {
	err := l.letGo()
	l.forget()
	return err
}

func (l *Loop) handle(f *camera.Frame) (err error) {
	if err := f.Check(); err != nil {
		return err
	}
	view, usable := View{Size: f.Size()}, true
	if l.neck != nil {
		view, usable, err = l.orient(f)
		l.step.Bearing = l.neck.bearing
	}
	l.step.View, l.latest = view, view
	if l.Remote.change(func() { l.Remote.size = view.Size }); err != nil || !usable || l.hold != "" {
		return err
	}
	if view.Size != l.view.Size { // the search was laid out for another picture
		l.searching = false
	}
	l.view, l.seq, l.shared = view, f.Seq, l.Seeker.Trace != nil
	return (&watch{Loop: l, frame: f, start: time.Now()}).run()
}

// orient pairs a frame with the head's pose, and sees that the head is well.
func (l *Loop) orient(f *camera.Frame) (view View, usable bool, err error) {
	if f.Captured.IsZero() {
		return view, false, errors.New("controller: a head needs a live camera; these frames come from a file")
	}
	fatal, err := l.Rig.Head.Fault()
	if l.step.HeadFault = err; fatal {
		return view, false, err
	}
	l.fault(err)
	if f.Size() != l.latest.Size {
		l.neck.witness.overlays = nil
	}
	view, usable = l.neck.view(f, l.held.active)
	if fresh, err := l.neck.fresh(f, view); !fresh || l.hold != "" {
		return view, false, l.outlive(err)
	}
	if l.neck.cooled() {
		if err := l.startOver(); err != nil {
			return view, false, err
		}
	}
	// The servos stay unpowered until the camera has shown that it works.
	if !l.started {
		l.started = true
		return view, false, l.neck.start()
	}
	switch stayed := l.neck.watchSuspect(f, view); stayed {
	case inDoubt: // to steer by this frame would be to chase the target to a limit
		return view, false, nil
	case alone:
		return view, false, l.startOver()
	default:
		err = l.outlive(l.neck.check(f, view, l.held.active && stayed != withAll))
	}
	if err == nil && l.bidden != nil && !l.heeded && !l.neck.testing {
		l.heeded = true
		return view, false, l.neck.heed(view, *l.bidden)
	}
	return view, usable && !l.neck.testing && !l.neck.frozen, err
}

// outlive reports a fault that the picture has shown up, and returns any other error.
func (l *Loop) outlive(err error) error {
	switch {
	case errors.Is(err, ErrStuck):
		l.fault(err)
		return nil
	case errors.Is(err, ErrFrozen):
		l.fault(err)
		return l.startOver()
	}
	return err
}
