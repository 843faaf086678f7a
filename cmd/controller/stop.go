package main

import (
	"context"
	"fmt"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/rig/config"
)

// recallStop starts a rig stopped if it was left so. It needs no attendant.
func (c *runCommand) recallStop(_ context.Context, s *session) (attendant, error) {
	rig, err := c.rigToRemember()
	if rig == "" {
		return nil, err
	}
	folder, err := userFile("stopped")
	if err != nil {
		return nil, fmt.Errorf("a stop needs a folder to be remembered in; name one in SACCADE_HOME: %w", err)
	}
	switch since, err := s.remote.Recall(folder, rig); {
	case err != nil || since.IsZero():
		return nil, err
	case c.Resume:
		return nil, s.remote.Send(controller.Command{Kind: controller.Resume})
	default:
		note("the rig was stopped at " + since.Format(time.DateTime) + ", and starts stopped; resume it in the dashboard, over MQTT or with --resume")
		return nil, nil
	}
}

// rigToRemember names the rig by its head, whatever camera is on that. It returns ""
// for a run that moves nothing real, and that nobody can stop or resume.
func (c *runCommand) rigToRemember() (string, error) {
	switch {
	case c.hasHead():
		settings, err := config.Load(c.Config)
		if err != nil {
			return "", err
		}
		return c.Actuator.Place(settings.Settings), nil
	case !c.linked() || c.Synthetic:
		return "", nil
	case c.Sim:
		return fmt.Sprint("sim ", c.Seed), nil
	}
	return "camera " + c.Camera, nil
}
