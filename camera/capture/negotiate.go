package capture

import (
	"cmp"
	"image"

	"example.org/saccade/camera/rpicam"
	"example.org/saccade/internal/native/opencv"
)

// adjustable is a camera that can be asked for a mode.
type adjustable interface {
	Request(opencv.Mode) (size image.Point, frameRate float64)
}

// negotiate leaves a USB camera in the mode nearest to o, and returns its frame
// rate. YUYV needs no decoding, but USB 2 carries large or fast frames only as MJPEG.
func (o Opts) negotiate(cam adjustable) (frameRate float64) {
	width := cmp.Or(o.Width, rpicam.DefaultWidth)
	want := opencv.Mode{Size: image.Pt(width, cmp.Or(o.Height, width*3/4)), FrameRate: cmp.Or(o.FrameRate, rpicam.DefaultFrameRate)}
	// try returns how far the camera falls from what is wanted, where 0 is not at all.
	try := func(format string) (miss float64) {
		var size image.Point
		want.Format = format
		size, frameRate = cam.Request(want)
		off := size.Sub(want.Size)
		miss = float64(max(off.X, -off.X)+max(off.Y, -off.Y)) / float64(want.Size.X+want.Size.Y)
		if share := frameRate / want.FrameRate; share > 0 && share < 0.95 { // 29.97 will do for 30, and 0 is unknown
			miss += 1 - share
		}
		return miss
	}
	if raw := try("YUYV"); raw > 0 && try(opencv.MJPEG) >= raw {
		try("YUYV")
	}
	return frameRate
}
