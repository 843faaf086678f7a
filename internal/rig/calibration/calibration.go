// Package calibration joins a rig's settings to package calibrate: it gives that the
// owner's limits, and takes its result in.
package calibration

import (
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/config"
)

// Limits returns the owner's limits, for calibrating a head.
func Limits(c config.Config, head string) *calibrate.Limits {
	pan, tilt := c.Head.Pan, c.Head.Tilt
	measured := c.Calibration.IsFor(head)
	return &calibrate.Limits{
		Pan: pan.Between(pan.Min, pan.Max), Tilt: tilt.Between(tilt.Min, tilt.Max),
		Measured: measured, Upright: measured, KeepAhead: pan.Min > -config.Unset || pan.Max < config.Unset,
	}
}

// Apply returns the settings with the result of calibrating a head.
func Apply(c config.Config, head string, r calibrate.Result) config.Config {
	if r.Turned {
		quarter := 90
		if c.Camera.Mirror { // which comes after the rotation
			quarter = 270
		}
		c.Camera.Rotation = (c.Camera.Rotation + quarter) % 360
	}
	c.Camera.FieldOfView, c.Camera.Roll = events.Round(r.FieldOfView, 2), events.Round(r.Roll, 1)
	c.Head.SetOpts(r.Head)
	for _, a := range []*config.Axis{&c.Head.Pan, &c.Head.Tilt} {
		a.TravelMin, a.TravelMax, a.Centre = events.Round(a.TravelMin, 1), events.Round(a.TravelMax, 1), events.Round(a.Centre, 2)
		a.Gain, a.Backlash = events.Round(a.Gain, 4), events.Round(a.Backlash, 2)
	}
	c.Calibration.Head, c.Calibration.Rotation, c.Calibration.Mirror = head, c.Camera.Rotation, c.Camera.Mirror
	return c
}
