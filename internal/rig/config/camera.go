package config

import (
	"cmp"
	"fmt"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam"
	"example.org/saccade/internal/files/tomlfile"
)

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

// The Raspberry Pi camera module 2 at full view.
func defaultCamera() Camera { return Camera{FieldOfView: 62.2} }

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
