package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record/playback"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
)

func (c *runCommand) live(ctx context.Context, s *session) error {
	settings, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	r, err := c.newReporter(s)
	if err != nil {
		return err
	}
	opts := cameras.Opts(settings.Camera)
	opts.Grey = !s.eye.Manifest().SeesColour() && c.Record == "" && c.Listen == ""
	source, err := opts.Open(ctx, c.Camera)
	if ended(ctx, err) {
		return errors.New("stopped before the camera had opened")
	} else if err != nil {
		s.fault(err)
		return errReported
	}
	defer func() { _ = source.Close() }()
	s.source = events.Source{Name: source.Name()}
	loop := controller.Loop{
		Seeker: s.seeker, Source: camera.Turned(source, settings.Camera.Orientation()),
		Report: func(result controller.Result) error { return r.report("", s.answers(result)) },
		Track:  s.sighting(events.Track), Lost: s.sighting(events.Lost), Fault: r.skip,
	}
	if source.Live() { // what it recovers from does not fail the run
		loop.Pace, loop.Fault = controller.Deadline(time.Now, controller.FrameBudget), s.fault
	} else if c.linked() {
		loop.Source = &playback.Player{Source: loop.Source, Period: time.Duration(float64(time.Second) / source.FrameRate())}
	}
	if c.hasHead() {
		if !source.Live() {
			return wrongCall{errors.New("--actuator needs a live camera: a recording does not move with the head")}
		}
		closeHead, err := c.mount(&loop.Rig, settings)
		if err != nil {
			s.fault(err)
			return errReported
		}
		defer closeHead()
	}
	switch err := s.attend(ctx, &loop); {
	case err == nil:
	case !ended(ctx, err):
		r.skip(err)
	case c.Update && (!source.Live() || errors.Is(err, context.Canceled)):
		return errors.New(c.Expect + " is left as it was, because the run was cut short")
	case loop.Blind():
		return errReported
	case c.Expect == "" && r.faults == 0:
		return nil // stopped as asked, with or without an answer
	}
	return r.finish()
}

// mount opens the head for a rig, and returns the function that closes it.
func (c *runCommand) mount(rig *controller.Rig, settings config.Config) (_ func(), err error) {
	if *rig, err = settings.Rig(c.Actuator.String()); err != nil {
		return nil, err
	}
	device, err := c.openHead(settings)
	if err != nil {
		return nil, err
	}
	opts := settings.Head.Opts()
	// A network's delays are not known before they are measured.
	if networked := strings.Contains(c.Camera, "://") || c.Actuator.Kind() == "visca"; networked && !rig.Calibrated {
		opts.Settle = max(opts.Settle, 1500*time.Millisecond)
	}
	head, err := actuator.New(device, opts)
	if err != nil {
		return nil, errors.Join(err, device.Close())
	}
	rig.Head, rig.FixedEye = head, !c.Eye
	return func() { _ = device.Close() }, nil
}
