package config

import (
	"fmt"
	"strings"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/events"
)

// Simulated is the name of a simulated rig's head.
const Simulated = "sim"

// Calibration is the [calibration] section: where one starts, and what the last was for.
type Calibration struct {
	Start    float64 `toml:"start_deg"`
	Head     string  `toml:"head"` // as --actuator names it, or empty for none
	Rotation int     `toml:"rotation_deg"`
	Mirror   bool    `toml:"mirror"`
}

func (c Calibration) check() error { return within("calibration.start_deg", c.Start, -170, 170) }

// isFor reports whether it was made for a head. One that names only the kind, as a
// VISCA camera's may, is for any of that kind.
func (c Calibration) isFor(head string) bool {
	kind, _, _ := strings.Cut(head, "://")
	return strings.EqualFold(c.Head, head) || c.Head == kind
}

// Limits returns the owner's limits, for calibrating a head.
func (c Config) Limits(head string) *calibrate.Limits {
	pan, tilt := c.Head.Pan, c.Head.Tilt
	measured := c.Calibration.isFor(head)
	return &calibrate.Limits{
		Pan: pan.between(pan.Min, pan.Max), Tilt: tilt.between(tilt.Min, tilt.Max),
		Measured: measured, Upright: measured, KeepAhead: pan.Min > -unset || pan.Max < unset,
	}
}

// Rig returns the settings for a loop on a head, but for the head itself.
// It refuses a calibration that would turn that head wrongly.
func (c Config) Rig(head string) (controller.Rig, error) {
	rig := controller.Rig{FieldOfView: c.Camera.FieldOfView, Roll: c.Camera.Roll, Calibrated: c.Calibration.Head != ""}
	switch made := c.Calibration; {
	case !rig.Calibrated:
	case !made.isFor(head):
		return rig, fmt.Errorf("config: it was calibrated for the head %q, not %q; use another file, or run controller calibrate again; "+
			"if only the camera's address has changed, correct calibration.head", made.Head, head)
	case made.Rotation != c.Camera.Rotation || made.Mirror != c.Camera.Mirror:
		return rig, fmt.Errorf("config: it was calibrated with camera.rotation_deg = %d and mirror = %v; run controller calibrate again", made.Rotation, made.Mirror)
	case c.Head.Explore:
		rig.Explorer, rig.Patrol = controller.NewExplorer(c.Head.Opts()), scaled(c.Head.Patrol, time.Second)
	}
	return rig, nil
}

// Calibrated returns the settings with the result of calibrating a head.
func (c Config) Calibrated(head string, r calibrate.Result) Config {
	if quarter := map[bool]int{false: 90, true: 270}[c.Camera.Mirror]; r.Turned {
		c.Camera.Rotation = (c.Camera.Rotation + quarter) % 360
	}
	c.Camera.FieldOfView, c.Camera.Roll = events.Round(r.FieldOfView, 2), events.Round(r.Roll, 1)
	c.Head.take(r.Head)
	for _, a := range []*Axis{&c.Head.Pan, &c.Head.Tilt} {
		a.TravelMin, a.TravelMax, a.Centre = events.Round(a.TravelMin, 1), events.Round(a.TravelMax, 1), events.Round(a.Centre, 2)
		a.Gain, a.Backlash = events.Round(a.Gain, 4), events.Round(a.Backlash, 2)
	}
	c.Calibration = Calibration{c.Calibration.Start, head, c.Camera.Rotation, c.Camera.Mirror}
	return c
}

// Kit is a pan-tilt kit whose servos have less travel than their pulses allow.
type Kit struct {
	Head string
	// Low to High are the motors' own angles at which both axes are free, by its maker. Start is well within them.
	Start, Low, High float64
}

// Kits holds them by the names that --preset takes. The makers' own examples disagree
// on the order of the channels, so calibration finds that out.
var Kits = map[string]Kit{
	"waveshare":  {"pca9685", -45, -80, -10},
	"arducam":    {"pca9685", -10, -75, 55},
	"sunfounder": {"pwm", -10, -90, 30},
	"pimoroni":   {"pimoroni", 0, -80, 70},
}
