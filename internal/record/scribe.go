package record

import (
	"errors"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
)

// Scribe turns what a loop does into Steps. A recording and its replay both have one,
// so that their decisions can be compared.
type Scribe struct {
	loop   *controller.Loop
	each   func(*Step)
	origin time.Time // of the first frame

	step   Step
	later  []Order // for the next step
	unsafe bool    // the step was broken off from outside, which a replay could not repeat
}

// Transcribe gives each step of a loop, which must be fully wired, to a function that may keep it.
func Transcribe(loop *controller.Loop, each func(*Step)) *Scribe {
	s := &Scribe{loop: loop, each: each}
	report, fault := loop.Report, loop.Fault
	loop.Report = func(r controller.Result) error {
		for _, a := range events.Answers(events.Source{}, loop.Seeker.Eye().Manifest(), r) {
			s.decided(answered(a))
		}
		return passOn(s, report, r)
	}
	loop.Track, loop.Lost = s.sighting(events.Track, loop.Track), s.sighting(events.Lost, loop.Lost)
	loop.Fault = func(err error) {
		if s.decided(troubled(err)); fault != nil {
			fault(err)
		}
	}
	loop.Observers = append(loop.Observers, controller.Observer{
		Command: func(c controller.Command) { s.ordered(orderOf(c)) },
		Seeker:  func(to *controller.Seeker) { s.ordered(Order{Kind: Use, Search: searchOf(to)}) },
		Move:    func(m controller.Move) { s.decided(moved(m)) },
		Forget:  s.forgot, Step: s.stepped,
	})
	return s
}

// Decided returns how many decisions the step under way has made.
func (s *Scribe) Decided() int { return len(s.step.Decisions) }

func (s *Scribe) decided(d Decision) { s.step.Decisions = append(s.step.Decisions, d) }

func (s *Scribe) ordered(o Order) { s.step.Orders = append(s.step.Orders, o) }

// forgot puts off a call from Report or Track, which are the last things in their step.
func (s *Scribe) forgot() {
	if s.Decided() > 0 {
		s.later = append(s.later, Order{Kind: Forget})
	} else {
		s.ordered(Order{Kind: Forget})
	}
}

func (s *Scribe) sighting(kind string, next func(controller.Sighting) error) func(controller.Sighting) error {
	return func(seen controller.Sighting) error {
		s.decided(sighted(events.NewSighting(kind, "", s.loop.Seeker.Eye().Manifest(), seen)))
		return passOn(s, next, seen)
	}
}

func passOn[T any](s *Scribe, next func(T) error, news T) (err error) {
	if next != nil {
		err = next(news)
	}
	s.unsafe = s.unsafe || err != nil
	return err
}

func (s *Scribe) stepped(done controller.Step) {
	if done.Err != nil {
		s.decided(Decision{Kind: Failure, Message: done.Err.Error()})
	}
	step := s.step
	s.step, s.later = Step{Index: step.Index + 1, Orders: s.later}, nil
	step.Fixations, step.Cut, step.Micros, step.State = done.Fixations, done.Cut, done.Computed.Microseconds(), done.State
	if g := done.Target.Gaze; done.Target.Found {
		step.Target = &Target{g.X, g.Y, g.Scale, [2]float64{done.Velocity.X, done.Velocity.Y}}
	}
	switch f := done.Frame; {
	case s.unsafe || f != nil && f.Check() != nil:
		return
	case f != nil:
		if step.Frame = s.frame(f); s.loop.Rig.Head != nil {
			step.Head = headOf(done)
		}
	case errors.Is(done.NoFrame, camera.ErrStalled):
		step.Stall = done.NoFrame.Error()
	default:
		step.BadFrame = done.NoFrame.Error()
	}
	s.each(&step)
}

func (s *Scribe) frame(f *camera.Frame) *Frame {
	frame := &Frame{Seq: f.Seq, Orientation: f.Orientation, Shape: shapeOf(f), Pixels: f}
	if !f.Captured.IsZero() {
		if s.origin.IsZero() {
			s.origin = f.Captured
		}
		frame.Captured = new(f.Captured.Sub(s.origin))
	}
	return frame
}

// pickup returns the loop as the last step has left it, or nil if it cannot be told just now.
func (s *Scribe) pickup() *Pickup {
	if memory, ok := s.loop.Memory(s.origin); ok {
		return &Pickup{searchOf(s.loop.Seeker), memory}
	}
	return nil
}
