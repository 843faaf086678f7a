// Package config reads the file given to --config, which describes a rig, and
// writes calibrations into it. Its keys are explained in saccade.toml.
package config

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam"
	"example.org/saccade/controller"
	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/internal/sim/spec"
)

// Version is the version of the file's format.
const Version = 1

// Config is the whole file, in the file's units.
type Config struct {
	Version     int         `toml:"version"`
	Camera      Camera      `toml:"camera"`
	Head        Head        `toml:"head"`
	Calibration Calibration `toml:"calibration"`
	heads.Settings
	Sim spec.Rig `toml:"sim"`
}

// Default returns the settings that hold without a file, and for every key that
// a file leaves out.
func Default() Config {
	module2 := Camera{FieldOfView: 62.2} // the Raspberry Pi camera module 2 at full view
	return Config{Version: Version, Camera: module2, Head: defaultHead(), Settings: heads.Default(), Sim: spec.Default}
}

// Load reads the file at path over the defaults and checks its values. An empty
// path gives the defaults.
func Load(path string) (Config, error) {
	if path == "" {
		return Default(), nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("config: %w", err)
	}
	_, c, err := open(path, text)
	return c, err
}

func decode(path string, text []byte) (Config, error) {
	c := Default()
	err := tomlfile.Decode(path, text, &c)
	// The version comes first: it explains any keys that are unknown here.
	if c.Version != Version {
		return Config{}, fmt.Errorf("config: %s: version = %d, but this program reads version %d; "+
			"correct the file or update the program", path, c.Version, Version)
	}
	if err != nil {
		return Config{}, fmt.Errorf("config: %w", err)
	}
	drivers := c.Settings
	if err := cmp.Or(c.Camera.check(), c.Head.check(), c.Calibration.check(), drivers.Check(), c.Sim.Check()); err != nil {
		return Config{}, fmt.Errorf("config: %s: %w", path, err)
	}
	return c, nil
}

var within = tomlfile.Within[float64]

// scaled returns a count of some unit, such as time.Millisecond, as a quantity.
func scaled[T ~int64](count float64, unit T) T { return T(math.Round(count * float64(unit))) }

// counted is the inverse of scaled.
func counted[T ~int64](quantity, unit T) float64 { return float64(quantity) / float64(unit) }

// Camera is the [camera] section: what to ask of it, its lens, and how it is mounted.
type Camera struct {
	Width     int     `toml:"width"`
	Height    int     `toml:"height"`
	FrameRate float64 `toml:"frame_rate"`
	Focus     float64 `toml:"focus_m"`
	Shutter   float64 `toml:"shutter_ms"`

	Rotation    int     `toml:"rotation_deg"`
	Mirror      bool    `toml:"mirror"`
	Roll        float64 `toml:"roll_deg"`
	FieldOfView float64 `toml:"field_of_view_deg"`
}

// Request returns what to ask of the camera. Every kind takes the same settings as rpicam.
func (c Camera) Request() rpicam.Opts {
	return rpicam.Opts{Width: c.Width, Height: c.Height, FrameRate: c.FrameRate, Focus: rpicam.Metres(c.Focus), Shutter: scaled(c.Shutter, time.Millisecond)}
}

// Orientation returns what stands the camera's frames upright.
func (c Camera) Orientation() camera.Orientation { return camera.Mounted(c.Rotation, c.Mirror) }

func (c Camera) check() error {
	err := cmp.Or(
		tomlfile.QuarterTurn("camera.rotation_deg", c.Rotation), within("camera.field_of_view_deg", c.FieldOfView, 1, 170),
		within("camera.roll_deg", c.Roll, -45, 45), within("camera.shutter_ms", c.Shutter, 0, 1000),
	)
	if asked := c.Request().Check(); err == nil && asked != nil {
		return fmt.Errorf("[camera]: %w", asked)
	}
	return err
}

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
