package controller

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// Head is the part of an actuator.Head that the loop uses.
type Head interface {
	Aim(actuator.Pose) (actuator.Move, error)
	PoseAt(time.Time) (pose actuator.Pose, still bool)
	Halt() error
}

// Pace is asked before each fixation, with the number already made in the frame,
// whether there is time for it. The first is made whatever it says.
type Pace func(fixations int) bool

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
type Loop struct {
	Seeker *Seeker
	Source camera.Source
	// Head, if not nil, carries the camera, which sees FieldOfView degrees across
	// the width of its frames as they are stored.
	Head        Head
	FieldOfView float64
	// FixedEye keeps the fovea in the middle of the frame, so that every saccade
	// is a move of the head.
	FixedEye bool
	// Pace, if not nil, limits the work on one frame. An unfinished search goes
	// on in the next.
	Pace Pace
	// Report is given each result, which is valid during the call. An error ends the loop.
	Report func(Result) error
	// Track and Lost, if not nil, are likewise told of each later frame in which the
	// target is followed, and of the one in which it is given up.
	Track, Lost func(Sighting) error
	// Skipped, if not nil, is told of each frame that could not be read.
	Skipped func(*camera.BadFrameError)

	searching bool
	next      Prospect  // while searching
	awaited   bool      // the head has been sent to next
	settles   time.Time // when its last move ends

	result      Result   // of the last search
	held, found follower // the target, and a find that is still on trial
	expected    Answer
	recall      bool // the next search begins where the target was lost
}

// Forget drops the target and any search under way, without an event. It may be
// called from Report.
func (l *Loop) Forget() {
	fresh := follower{manifest: l.Seeker.eye.Manifest(), opts: &l.Seeker.search.opts}
	l.searching, l.recall, l.held, l.found = false, false, fresh, fresh
}

// Run loops until the source ends, which is no error, or ctx does. It halts the
// head however it ends, a panic included.
func (l *Loop) Run(ctx context.Context) (err error) {
	if l.Head != nil {
		// Also when ctx ends while the loop is stuck, as in a write to a full pipe.
		defer context.AfterFunc(ctx, func() { _ = l.Head.Halt() })()
		defer func() {
			if errors.Is(err, actuator.ErrHalted) && ctx.Err() != nil {
				err = ctx.Err()
			}
			if halt := l.Head.Halt(); halt != nil {
				err = halt // servos left driven matter more than why the loop ended
			}
		}()
	}
	switch {
	case l.Head == nil && l.FixedEye:
		return errors.New("controller: a fixed eye needs a head")
	case l.Head != nil && !(l.FieldOfView > 0 && l.FieldOfView < 180):
		return errors.New("controller: a head needs a field of view between 0 and 180 degrees")
	}
	l.Forget()
	for homed := false; ctx.Err() == nil; {
		frame, err := l.Source.Next(ctx)
		if bad, ok := errors.AsType[*camera.BadFrameError](err); ok && l.Skipped != nil {
			l.Skipped(bad)
			continue
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = frame.Check()
		}
		if err == nil && l.Head != nil && frame.Captured.IsZero() {
			err = errors.New("controller: a head needs a live camera; these frames come from a file")
		}
		// The servos stay unpowered until the camera has shown that it works.
		if err == nil && !homed {
			homed, err = true, l.aim(actuator.Pose{})
		}
		if err == nil {
			err = l.handle(&frame)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *Loop) handle(f *camera.Frame) error {
	view := View{Size: f.Size()}
	if l.Head != nil {
		// Before then the picture is of the old view, or blurred.
		if f.Captured.Before(l.settles) {
			return nil
		}
		view.Pose, _ = l.Head.PoseAt(f.Captured)
		view.Focal = Focal(f.Width, l.FieldOfView)
	}
	return (&watch{Loop: l, frame: f, view: view, start: time.Now()}).run()
}

func (l *Loop) face(view View, place camera.Gaze) error {
	if l.Head == nil {
		return nil
	}
	pose, err := view.Direction(place)
	if err != nil {
		return fmt.Errorf("controller: aim: %w", err)
	}
	return l.aim(pose)
}

func (l *Loop) aim(pose actuator.Pose) error {
	if l.Head == nil {
		return nil
	}
	move, err := l.Head.Aim(pose)
	if err != nil {
		return err
	}
	l.settles = move.Settles
	return nil
}
