package app

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record/playback"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/rig/heads"
)

// HeadFlags name a head and its settings.
type HeadFlags struct {
	Actuator heads.Name `placeholder:"HEAD" help:"The head: none, pca9685, pimoroni, pwm or visca://HOST:PORT."`
	Config   string     `placeholder:"FILE" help:"The rig's settings, in TOML."`
}

// HasHead reports whether one is named.
func (f *HeadFlags) HasHead() bool { return f.Actuator.Kind() != "none" }

func (f *HeadFlags) openHead(settings config.Config) (*heads.Device, error) {
	return heads.Open(f.Actuator, settings.Settings, settings.Head.Opts().MaxSpeed)
}

// runCamera is --camera: it opens the source and any head, and runs the loop on them.
func (j *Job) runCamera(ctx context.Context, s *session) error {
	r, err := j.newReporter(s)
	if err != nil {
		return err
	}
	opts := cameras.Opts(j.settings.Camera)
	opts.Grey = !s.manifest().SeesColour() && j.Record == "" && j.Listen == ""
	source, err := opts.Open(ctx, j.Camera)
	if cli.Ended(ctx, err) {
		return errors.New("stopped before the camera had opened")
	} else if err != nil {
		s.fault(err)
		return cli.ErrReported
	}
	defer func() { _ = source.Close() }()
	s.source = events.Source{Name: source.Name()}
	loop := controller.Loop{Seeker: s.seeker, Source: camera.Turned(source, j.settings.Camera.Orientation())}
	how := printing{fault: r.skip, sightings: true, result: func(result controller.Result) error {
		return r.report("", events.Answers(s.source, result))
	}}
	if source.Live() { // what it recovers from does not fail the run
		loop.Pace, how.fault = controller.Deadline(time.Now, controller.FrameBudget), s.fault
	} else if j.Watched() {
		loop.Source = &playback.Player{Source: loop.Source, Period: time.Duration(float64(time.Second) / source.FrameRate())}
	}
	if j.HasHead() {
		if !source.Live() {
			return cli.Usagef("--actuator needs a live camera: a recording does not move with the head")
		}
		closeHead, err := j.mount(&loop.Rig)
		if err != nil {
			s.fault(err)
			return cli.ErrReported
		}
		defer closeHead()
	}
	switch err := s.runLoop(ctx, &loop, how); {
	case err == nil:
	case !cli.Ended(ctx, err):
		r.skip(err)
	case j.Update && (!source.Live() || errors.Is(err, context.Canceled)):
		return errors.New(j.Expect + " is left as it was, because the run was cut short")
	case loop.Blind():
		return cli.ErrReported
	case j.Expect == "" && r.faults == 0:
		return nil // stopped as asked, with or without an answer
	}
	return r.finish()
}

// mount opens the head for a rig, and returns the function that closes it.
func (j *Job) mount(rig *controller.Rig) (_ func(), err error) {
	if *rig, err = j.settings.Rig(j.Actuator.String()); err != nil {
		return nil, err
	}
	device, err := j.openHead(j.settings)
	if err != nil {
		return nil, err
	}
	opts := j.settings.Head.Opts()
	// A network's delays are not known before they are measured.
	if networked := strings.Contains(j.Camera, "://") || j.Actuator.Kind() == "visca"; networked && !rig.Calibrated {
		opts.Settle = max(opts.Settle, 1500*time.Millisecond)
	}
	head, err := actuator.New(device, opts)
	if err != nil {
		return nil, errors.Join(err, device.Close())
	}
	rig.Head, rig.FixedEye = head, !j.Eye
	return func() { _ = device.Close() }, nil
}
