package config

import (
	"fmt"

	"example.org/saccade/camera"
)

// Camera is the [camera] section: the lens and how it is mounted.
type Camera struct {
	// FieldOfView is in degrees across the width of the picture as the camera
	// delivers it, before any rotation.
	FieldOfView float64 `toml:"field_of_view_deg"`
	// Rotation is the clockwise turn, in degrees, that stands the picture upright.
	Rotation int `toml:"rotation_deg"`
	// Mirror swaps left and right after the rotation.
	Mirror bool `toml:"mirror"`
}

// The Raspberry Pi camera module 2 at full view.
func defaultCamera() Camera { return Camera{FieldOfView: 62.2} }

var rotations = map[int]camera.Orientation{
	0:   camera.Upright,
	90:  camera.Rotate90,
	180: camera.Rotate180,
	270: camera.Rotate270,
}

// Orientation returns what stands the camera's frames upright.
func (c Camera) Orientation() camera.Orientation {
	if c.Mirror {
		return rotations[c.Rotation].Then(camera.MirrorX)
	}
	return rotations[c.Rotation]
}

func (c Camera) check() error {
	if _, ok := rotations[c.Rotation]; !ok {
		return fmt.Errorf("camera.rotation_deg = %d must be 0, 90, 180 or 270", c.Rotation)
	}
	return within("camera.field_of_view_deg", c.FieldOfView, 1, 170)
}
