package main

import (
	"context"
	"errors"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/i2cbus"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/config"
	"example.org/saccade/internal/events"
)

// frameBudget is how long a search stays on one live frame before it takes a newer one.
const frameBudget = 25 * time.Millisecond

func (c *runCommand) live(ctx context.Context, s *session) error {
	rig, err := c.rigConfig()
	if err != nil {
		return err
	}
	r, err := c.newReporter(s)
	if err != nil {
		return err
	}
	source, err := capture.Open(ctx, c.Camera)
	if ended(ctx, err) {
		return errors.New("stopped before the camera had opened")
	} else if err != nil {
		s.fault(err)
		return errReported
	}
	defer func() { _ = source.Close() }()
	s.source = events.Source{Name: source.Name()}
	loop := controller.Loop{
		Seeker: s.seeker, Source: camera.Turned(source, rig.Camera.Orientation()), FieldOfView: rig.Camera.FieldOfView, FixedEye: !c.Eye,
		Report: func(result controller.Result) error { return r.report("", s.answers(result)) },
		Track:  s.sighting(events.Track), Lost: s.sighting(events.Lost),
		Skipped: func(bad *camera.BadFrameError) { r.skip(bad) },
	}
	if source.Live() {
		loop.Pace = controller.Deadline(time.Now, frameBudget)
	}
	if c.Actuator == "pca9685" {
		if !source.Live() {
			return wrongCall{errors.New("--actuator needs a live camera: a recording does not move with the head")}
		}
		bus, err := i2cbus.Open(rig.PCA9685.Bus)
		if err == nil {
			defer func() { _ = bus.Close() }()
			loop.Head, err = newHead(bus, rig, time.Now)
		}
		if err != nil {
			s.fault(err)
			return errReported
		}
	}
	switch err := loop.Run(ctx); {
	case err == nil:
	case !ended(ctx, err):
		r.skip(err)
	case c.Update && (!source.Live() || errors.Is(err, context.Canceled)):
		return errors.New(c.Expect + " is left as it was, because the run was cut short")
	case c.Expect == "" && r.faults == 0:
		return nil // stopped as asked, with or without an answer
	}
	return r.finish()
}

func (c *runCommand) rigConfig() (config.Config, error) {
	if c.Config == "" {
		return config.Default(), nil
	}
	return config.Load(c.Config)
}

func newHead(bus i2c.Bus, rig config.Config, now func() time.Time) (*actuator.Head, error) {
	driver, err := pca9685.New(bus, rig.PCA9685.Opts())
	if err != nil {
		return nil, err
	}
	opts := rig.Head.Opts()
	opts.Now = now
	return actuator.New(driver, opts)
}
