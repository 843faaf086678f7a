package controller

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// Loop searches a source's frames until it finds a target, follows that until it
// is lost, and searches again. With Opts.All, or under the memoryless rule, it only
// searches. The gaze moves within the frame at once, and the head follows.
//
// A live view that has held nothing for a second is searched only after each Nap,
// and at once in any frame in which it has changed. Frames from files are all searched.
//
// Its methods are for its own goroutine, as in an Observer or the Source's Next.
type Loop struct {
	Seeker *Seeker
	Source camera.Source
	// Rig, if it has a Head, carries the camera.
	Rig Rig
	// Pace, if not nil, limits the work on one frame. An unfinished search goes
	// on in the next.
	Pace Pace
	// Remote, if not nil, brings commands from other goroutines.
	Remote *Remote
	// Observers are given each step, in this order.
	Observers []Observer

	commands []Command // for the next step
	decider  decider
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
			err = cmp.Or(head.Halt(), err) // servos left driven matter more than why the loop ended
		}()
	}
	l.Remote.locked(func() { l.Remote.head = l.Rig.Head })
	defer l.Remote.locked(func() { l.Remote.ended = true })
	if l.Seeker == nil || l.Source == nil {
		return errors.New("controller: a loop needs a Seeker and a Source")
	}
	if err := l.Rig.Check(); err != nil {
		return err
	}
	l.decider.start(l.Seeker, l.Rig)
	for step := new(Step); ctx.Err() == nil; {
		step.reset()
		if err := l.sense(ctx, step); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		l.decide(step)
		l.act(step)
		if err := l.publish(step); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// sense waits for a frame, and adds the head's state at its time and the commands that have come.
func (l *Loop) sense(ctx context.Context, s *Step) (err error) {
	s.frame, err = l.Source.Next(ctx)
	if _, bad := errors.AsType[*camera.BadFrameError](err); bad || errors.Is(err, camera.ErrStalled) {
		s.NoFrame = err
	} else if err != nil {
		return err
	} else {
		s.Frame = &s.frame
	}
	if head := l.Rig.Head; head != nil && s.Frame != nil {
		s.HeadFailed, s.HeadFault = head.Fault()
		s.Bearing = head.PoseAt(s.Frame.Captured)
	}
	s.Commands, l.commands = append(l.commands, l.Remote.take()...), nil
	return nil
}

// decide has the decider fill in the step, and times it.
func (l *Loop) decide(s *Step) {
	start := time.Now()
	l.decider.decide(s, l.Pace)
	l.Seeker, s.Computed = s.Seeker, time.Since(start)
	l.Remote.locked(func() { l.Remote.size = s.View.Size })
	for _, e := range s.Events {
		if seen, ok := e.(*Sighting); ok {
			seen.Computed = s.Computed
		}
	}
}

// act sends the step's moves to the head. A refusal ends the step there, and the loop.
func (l *Loop) act(s *Step) {
	for i := 0; i < len(s.Events); i++ {
		move, ok := s.Events[i].(*Move)
		if !ok {
			continue
		}
		if move.Rest {
			move.Err = l.Rig.Head.Rest()
		} else {
			move.Err = l.Remote.pursue(l.Rig.Head, move.Course)
		}
		switch {
		case move.Err == nil:
		case move.Rest && !errors.Is(move.Err, actuator.ErrHalted):
			// The head keeps trying to release its motors, which it could not if the loop ended.
			s.Events = slices.Insert(s.Events, i+1, Event(&Fault{move.Err}))
		default:
			s.Events, s.Err = s.Events[:i+1], move.Err
		}
	}
}

// publish gives the step to every observer, and returns what ends the loop, if anything does.
func (l *Loop) publish(s *Step) error {
	err := s.Err
	for _, observe := range l.Observers {
		err = cmp.Or(err, observe(s))
	}
	if s.Frame != nil && !s.kept {
		camera.Recycle(l.Source, *s.Frame)
	}
	return err
}

// Obey queues a command for the next step. Unlike Remote.Send it refuses nothing:
// a command that cannot be carried out ends the loop.
func (l *Loop) Obey(c Command) { l.commands = append(l.commands, c) }

// Use queues a change to another seeker.
func (l *Loop) Use(s *Seeker) { l.Obey(Command{Kind: Use, Seeker: s}) }

// Forget makes the next step drop the target and any search under way, without an
// event, and start again from home.
func (l *Loop) Forget() { l.Obey(Command{Kind: Forget}) }

// State returns what the loop is doing.
func (l *Loop) State() State { return l.decider.state() }

// Blind reports whether the camera has stalled or frozen, and has not come back.
func (l *Loop) Blind() bool { return l.decider.blind() }

// Pace is asked before each fixation, with the number already made in the frame,
// whether there is time for it. A search's first, and those of following, are made whatever it says.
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
