package capture

import (
	"time"

	"example.org/saccade/camera/rpicam"
)

// Opts says what to ask of a camera; streams and recordings heed only the last two
// fields, and a URL of single pictures FrameRate too. A zero field means the default.
type Opts struct {
	// Width and Height are in pixels, from 64 to 4096. The default width is 640, and
	// the default height follows it: 4:3 over USB, the sensor's shape for rpicam.
	// A camera gives the nearest size that it can.
	Width, Height int
	// FrameRate is from 1 to 240 frames a second. The default is 30, and 10 for a URL that is polled.
	FrameRate float64
	// Focus fixes rpicam's lens, at 0.05 m or more. The default is autofocus.
	Focus rpicam.Metres
	// Shutter fixes rpicam's exposure, from 10 µs to one frame's time. The default is automatic.
	Shutter time.Duration
	// Grey says that colour is not needed. It is then left out wherever that saves time.
	Grey bool
	// AllCores decodes a video file on every core. That is sooner done, but costs more.
	AllCores bool
}

// Check reports the first setting that is out of range. The ranges are the same
// for every camera.
func (o Opts) Check() error { return o.rpicam().Check() }

func (o Opts) rpicam() rpicam.Opts {
	return rpicam.Opts{Width: o.Width, Height: o.Height, FrameRate: o.FrameRate, Focus: o.Focus, Shutter: o.Shutter}
}
