package opencv

import (
	"errors"
	"image"

	"gocv.io/x/gocv"
)

// MJPEG is the format in which a USB camera sends JPEG files.
const MJPEG = "MJPG"

// Camera is an open USB or built-in camera. It belongs to one goroutine at a
// time: Close during Read frees memory that is in use.
type Camera struct {
	// Grey makes Read give only the brightness of colour frames.
	Grey bool

	video     *gocv.VideoCapture
	mat, grey gocv.Mat
}

// OpenV4L2 opens the Linux camera at path. The backend is named, or GStreamer may take the device.
func OpenV4L2(path string) (*Camera, error) {
	return newCamera(gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureV4L2))
}

// OpenAVFoundation opens the macOS camera with the given number.
func OpenAVFoundation(index int) (*Camera, error) {
	return newCamera(gocv.VideoCaptureDeviceWithAPI(index, gocv.VideoCaptureAVFoundation))
}

func newCamera(video *gocv.VideoCapture, err error) (*Camera, error) {
	if err != nil {
		return nil, errors.Join(err, video.Close())
	}
	return &Camera{video: video, mat: gocv.NewMat(), grey: gocv.NewMat()}, nil
}

// Mode is how a camera delivers its frames.
type Mode struct {
	Format    string // a four-character code, such as YUYV
	Size      image.Point
	FrameRate float64
}

// Request asks for a mode and returns the size and rate that the camera then
// has. A driver that lacks a mode silently takes a near one.
func (c *Camera) Request(m Mode) (size image.Point, frameRate float64) {
	// In this order, because the sizes depend on the format and the rates on the size.
	c.video.Set(gocv.VideoCaptureFOURCC, c.video.ToCodec(m.Format))
	c.video.Set(gocv.VideoCaptureFrameWidth, float64(m.Size.X))
	c.video.Set(gocv.VideoCaptureFrameHeight, float64(m.Size.Y))
	c.video.Set(gocv.VideoCaptureFPS, m.FrameRate)
	size = image.Pt(int(c.video.Get(gocv.VideoCaptureFrameWidth)), int(c.video.Get(gocv.VideoCaptureFrameHeight)))
	return size, c.video.Get(gocv.VideoCaptureFPS)
}

// KeepJPEG reports whether the camera sends JPEG files. If so, Read gives each as it came,
// in Pix, because OpenCV would hand on a frame that it had failed to decode.
func (c *Camera) KeepJPEG() bool {
	if format := c.video.CodecString(); format != MJPEG && format != "JPEG" {
		return false
	}
	c.video.Set(gocv.VideoCaptureConvertRGB, 0)
	return c.video.Get(gocv.VideoCaptureConvertRGB) == 0
}

// Read waits for the next frame and cannot be interrupted. It reports false
// alike for a camera that has gone, a time-out and an empty frame.
func (c *Camera) Read() (Pixels, bool) {
	if !c.video.Read(&c.mat) || c.mat.Empty() {
		return Pixels{}, false
	}
	if c.Grey && c.mat.Channels() == 3 {
		check(gocv.CvtColor(c.mat, &c.grey, gocv.ColorBGRToGray))
		return copyOut(&c.grey), true
	}
	return copyOut(&c.mat), true
}

// Close frees the camera. It must be called once.
func (c *Camera) Close() error { return errors.Join(c.video.Close(), c.mat.Close(), c.grey.Close()) }
