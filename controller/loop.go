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

// Loop searches a source's frames, one search after another. The eye goes to each
// gaze at once, and the head follows.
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
	// Skipped, if not nil, is told of each frame that could not be read.
	Skipped func(*camera.BadFrameError)

	searching bool
	next      camera.Gaze // in the world, while searching
	awaited   bool        // the head has been sent to next
	settles   time.Time   // when its last move ends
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
	l.searching = false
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

// handle takes the search as far as one frame allows.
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
	middle := l.Seeker.middle(view.Size)
	if !l.searching {
		l.Seeker.reset()
		l.searching, l.next, l.awaited = true, view.World(middle), true
	}
	for fixations := 0; ; fixations++ {
		if inTime := l.Pace == nil || l.Pace(fixations); !inTime && fixations > 0 {
			return nil
		}
		gaze := view.Picture(l.next)
		if l.Head != nil && !l.awaited && (l.FixedEye || !l.eyeReaches(gaze, view)) {
			l.awaited = true
			return l.face(view, l.next)
		}
		if gaze = inside(gaze, view.Size); l.FixedEye {
			gaze = middle
		}
		d, err := l.Seeker.fixate(f, view, gaze)
		if err != nil {
			return err
		}
		if d.Action == Done {
			return l.finish(l.Seeker.result(f, view, d))
		}
		l.next, l.awaited = d.Gaze, false
	}
}

// eyeReaches reports whether the fovea at g lies wholly in the picture.
func (l *Loop) eyeReaches(g camera.Gaze, view View) bool {
	margin := float64(l.Seeker.eye.Manifest().Fovea.Size) / 2 * g.Scale
	return min(g.X, g.Y, float64(view.Size.X)-g.X, float64(view.Size.Y)-g.Y) >= margin
}

// finish turns the head to the target, or home if there is none, and reports.
func (l *Loop) finish(r Result) error {
	l.searching = false
	var err error
	// A target that the fovea already covers is left alone: chasing the last
	// pixels would keep the head shaking.
	best, middle := r.Answers[0], r.View.World(l.Seeker.middle(r.View.Size))
	if !best.Found {
		err = l.aim(actuator.Pose{})
	} else if distance(middle, best.Gaze) > 0.75*l.Seeker.eye.Manifest().What.Reach {
		err = l.face(r.View, best.Gaze)
	}
	if err != nil {
		return err
	}
	return l.Report(r)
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
