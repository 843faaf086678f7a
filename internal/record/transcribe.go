package record

import (
	"errors"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/controller/track"
)

// transcriber turns a loop's steps into those of a recording.
type transcriber struct {
	hasHead bool
	next    uint64    // the index of the next step
	origin  time.Time // of the first frame
}

// step returns nil for a frame that is not fit to be written, and has ended the loop.
func (t *transcriber) step(s *controller.Step) *Step {
	step := &Step{
		Index: t.next, Fixations: s.Fixations, Cut: s.Cut, Micros: s.Computed.Microseconds(), State: s.State,
		Decisions: Decisions(s), Target: targetOf(s),
	}
	t.next++
	for _, c := range s.Commands {
		step.Orders = append(step.Orders, orderOf(c))
	}
	switch {
	case errors.Is(s.NoFrame, camera.ErrStalled):
		step.Stall = s.NoFrame.Error()
	case s.NoFrame != nil:
		step.BadFrame = s.NoFrame.Error()
	case s.Frame.Check() != nil:
		return nil
	default:
		step.Frame = t.frame(s.KeepFrame())
		if t.hasHead {
			step.Head = headOf(s)
		}
	}
	return step
}

func (t *transcriber) frame(f *camera.Frame) *Frame {
	frame := &Frame{Seq: f.Seq, Orientation: f.Orientation, Shape: shapeOf(f), Pixels: f}
	if f.Captured.IsZero() {
		frame.Time = f.Time
		return frame
	}
	if t.origin.IsZero() {
		t.origin = f.Captured
	}
	frame.Captured = new(f.Captured.Sub(t.origin))
	return frame
}

func targetOf(s *controller.Step) *Target {
	if len(s.Tracks) == 0 {
		return nil
	}
	t, pixels, period := s.Tracks[0], s.View.Pixels, s.Period.Seconds()
	return &Target{pixels(t.Gaze.X), pixels(t.Gaze.Y), pixels(t.Gaze.Scale), [2]float64{pixels(t.Velocity.X * period), pixels(t.Velocity.Y * period)}}
}

// In returns the target in the units of a loop that has just made its step.
func (t *Target) In(s *controller.Step) (camera.Gaze, track.Velocity) {
	unit, period := s.View.Pixels(1), s.Period.Seconds()
	return camera.Gaze{X: t.X / unit, Y: t.Y / unit, Scale: t.Scale / unit},
		track.Velocity{X: t.Velocity[0] / unit / period, Y: t.Velocity[1] / unit / period}
}
