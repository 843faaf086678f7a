package main

import (
	"context"
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/display"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/score"
	"example.org/saccade/internal/sim"
)

var errLastTrial = errors.New("the last trial is done")

// simulation runs the live loop on a simulated rig, one search a trial.
type simulation struct {
	*session
	rig    *sim.Rig
	head   *actuator.Head
	loop   controller.Loop
	trials func(int) display.Trial // nil when facing a picture, whose truth is unknown
	count  int

	truth     []score.Target
	tally     score.Tally
	aimErrors []float64
}

func (c *runCommand) simulate(ctx context.Context, s *session) error {
	settings, err := c.rigConfig()
	if err != nil {
		return err
	}
	s.source = events.Source{Name: "sim"}
	run := &simulation{session: s, rig: sim.New(), count: c.Trials, tally: score.Tally{All: c.All}}
	if run.head, err = newHead(run.rig.Bus(), settings, run.rig.Now); err != nil {
		return err
	}
	if c.Scene != "" {
		picture, err := capture.ReadPicture(c.Scene)
		if err != nil {
			return err
		}
		run.rig.Show(picture)
	} else if run.trials, err = c.series(); err != nil {
		return err
	}
	run.showTrial()
	run.loop = controller.Loop{
		Seeker: s.seeker, Source: camera.Turned(run.rig, settings.Camera.Orientation()),
		Head: run.head, FieldOfView: sim.FieldOfView, FixedEye: !c.Eye, Report: run.report,
	}
	if err := run.loop.Run(ctx); !errors.Is(err, errLastTrial) && !ended(ctx, err) {
		return err
	}
	summary := s.summary(&run.tally)
	if len(run.aimErrors) > 0 {
		summary.AimError = new(events.Round(stat.Mean(run.aimErrors, nil), 2))
	}
	return errors.Join(s.out.Write(summary), interrupted(ctx))
}

// homeView is the camera's view with the head straight ahead.
var homeView = controller.View{Size: sim.Size, Focal: controller.Focal(sim.Size.X, sim.FieldOfView)}

func (s *simulation) showTrial() {
	if s.trials == nil {
		return
	}
	trial := s.trials(s.tally.Trials)
	s.rig.Show(camera.FromGray(trial.Picture))
	s.truth = score.Truth(trial.Targets, s.opts.Find)
	for i := range s.truth {
		s.truth[i].At = homeView.World(sim.Locate(s.truth[i].At, display.Bounds.Size()))
	}
}

// report scores a search, lets the head arrive, and starts the next trial from home.
func (s *simulation) report(r controller.Result) error {
	if s.trials == nil {
		s.tally.AddUnscored(r)
		for _, answer := range s.answers(r) {
			if err := s.out.Write(answer); err != nil {
				return err
			}
		}
	} else if err := s.reportTrial(&s.tally, r, s.truth); err != nil {
		return err
	}
	s.rig.Wait(time.Second)
	if nearest, _ := score.Nearest(s.truth, r.Answers[0]); nearest >= 0 && r.Answers[0].Found {
		target, err := homeView.Direction(s.truth[nearest].At)
		if err != nil {
			return err
		}
		wantPan, wantTilt := target.Degrees()
		pan, tilt := s.rig.Pose()
		s.aimErrors = append(s.aimErrors, math.Hypot(pan-wantPan, tilt-wantTilt))
	}
	if s.tally.Trials == s.count {
		return errLastTrial
	}
	_, err := s.head.Aim(actuator.Pose{})
	s.rig.Wait(time.Second)
	s.showTrial()
	s.loop.Forget()
	return err
}
