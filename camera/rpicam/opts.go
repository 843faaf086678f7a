package rpicam

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// What a zero in Opts stands for.
const (
	DefaultWidth     = 640
	DefaultFrameRate = 30
)

const (
	minSide, maxSide           = 64, 4096
	minFrameRate, maxFrameRate = 1, 240
	nearestFocus               = 0.05
	shortestShutter            = 10 * time.Microsecond
)

// Metres is a distance from the lens.
type Metres float64

// Opts says what to ask of the camera. The zero value is the full view, 640 pixels
// wide, at 30 frames a second, with the camera's own focus and exposure.
type Opts struct {
	// Width is rounded up to a multiple of 128 pixels and to a twelfth of the sensor
	// mode's, but not past the sensor's.
	Width int
	// Height follows the sensor's shape if it is zero. Otherwise it is scaled as
	// Width was, and the view is cropped to that shape.
	Height int
	// FrameRate is in frames a second. It is lowered to what the full view allows.
	FrameRate float64
	// Focus fixes a motorised lens at a distance, which may be infinite.
	Focus Metres
	// Shutter fixes the exposure time. A short one limits blur while the head moves.
	Shutter time.Duration
}

// Check reports the first setting that is out of range.
func (o Opts) Check() error {
	rate := cmp.Or(o.FrameRate, DefaultFrameRate)
	switch {
	case o.Width != 0 && (o.Width < minSide || o.Width > maxSide):
		return fmt.Errorf("width %d must be from %d to %d pixels, or 0 for the default", o.Width, minSide, maxSide)
	case o.Height != 0 && (o.Height < minSide || o.Height > maxSide):
		return fmt.Errorf("height %d must be from %d to %d pixels, or 0 for the default", o.Height, minSide, maxSide)
	case o.Height != 0 && o.Width == 0:
		return errors.New("height is set without width; set both, or the width alone")
	case !(rate >= minFrameRate && rate <= maxFrameRate):
		return fmt.Errorf("frame rate %g must be from %d to %d a second, or 0 for the default", rate, minFrameRate, maxFrameRate)
	case o.Focus != 0 && !(o.Focus >= nearestFocus):
		return fmt.Errorf("focus %g must be %g m or more, or 0 to leave it to the camera", o.Focus, nearestFocus)
	}
	frameTime := time.Duration(float64(time.Second) / rate).Round(time.Microsecond)
	if o.Shutter != 0 && (o.Shutter < shortestShutter || o.Shutter > frameTime) {
		return fmt.Errorf("shutter %v must be from %v to one frame's time (%v), or 0 to leave it to the camera", o.Shutter, shortestShutter, frameTime)
	}
	return nil
}
