package config

import (
	"fmt"
	"strings"
	"time"

	"example.org/saccade/controller"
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

// IsFor reports whether it was made for a head. One that names only the kind, as a
// VISCA camera's may, is for any of that kind.
func (c Calibration) IsFor(head string) bool {
	kind, _, _ := strings.Cut(head, "://")
	return strings.EqualFold(c.Head, head) || c.Head == kind
}

// Rig returns the settings for a loop on a head, but for the head itself.
// It refuses a calibration that would turn that head wrongly.
func (c Config) Rig(head string) (controller.Rig, error) {
	rig := controller.Rig{FieldOfView: c.Camera.FieldOfView, Roll: c.Camera.Roll, Calibrated: c.Calibration.Head != ""}
	switch made := c.Calibration; {
	case !rig.Calibrated:
	case !made.IsFor(head):
		return rig, fmt.Errorf("config: it was calibrated for the head %q, not %q; use another file, or run controller calibrate again; "+
			"if only the camera's address has changed, correct calibration.head", made.Head, head)
	case made.Rotation != c.Camera.Rotation || made.Mirror != c.Camera.Mirror:
		return rig, fmt.Errorf("config: it was calibrated with camera.rotation_deg = %d and mirror = %v; run controller calibrate again", made.Rotation, made.Mirror)
	case c.Head.Explore:
		rig.Explorer, rig.Patrol = controller.NewExplorer(c.Head.Opts()), scaled(c.Head.Patrol, time.Second)
	}
	return rig, nil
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
