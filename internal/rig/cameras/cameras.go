// Package cameras joins a rig's settings to package capture, whose native code
// package config does without.
package cameras

import (
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/rig/config"
)

// Opts returns what to ask of the camera.
func Opts(c config.Camera) capture.Opts {
	o := c.Request()
	return capture.Opts{Width: o.Width, Height: o.Height, FrameRate: o.FrameRate, Focus: o.Focus, Shutter: o.Shutter}
}
