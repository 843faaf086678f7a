package replay

import (
	"context"
	"errors"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// recorded is a device's error as a recording has it.
type recorded struct {
	message string
	kind    error
}

func (r recorded) Error() string { return r.message }

func (r recorded) Unwrap() error { return r.kind }

// source is a player's camera.
type source struct{ *Player }

func (s source) Next(context.Context) (camera.Frame, error) {
	switch err := s.advance(); {
	case err != nil:
		return camera.Frame{}, err
	case s.step.Frame != nil:
		return *s.step.Frame.Pixels, nil
	case s.step.Stall != "":
		return camera.Frame{}, recorded{s.step.Stall, camera.ErrStalled}
	}
	return camera.Frame{}, &camera.BadFrameError{Err: errors.New(s.step.BadFrame)}
}

func (source) Close() error { return nil }

// head answers as the real one did, whatever it is told: the recorded pictures were
// taken from where that one went, and when.
type head struct {
	player *Player
	opts   actuator.Opts
}

func (h head) Opts() actuator.Opts { return h.opts }

func (h head) PoseAt(time.Time) actuator.Bearing { return h.player.step.Head.Bearing() }

func (h head) Fault() (fatal bool, err error) {
	if said := h.player.step.Head; said.Fault != "" {
		return said.Fatal, errors.New(said.Fault)
	}
	return false, nil
}

func (h head) Pursue(actuator.Course) error { return h.player.refusal() }

func (h head) Rest() error { return h.player.refusal() }

func (head) Halt() error { return nil }
