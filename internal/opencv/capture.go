package opencv

// #include <stdlib.h>
// #include "guard.h"
import "C"

import (
	"errors"
	"image"
	"time"
	"unsafe"

	"gocv.io/x/gocv"
)

// ErrNotOpened is all that OpenCV tells of a source that it cannot open.
var ErrNotOpened = errors.New("opencv: the source cannot be opened")

// Capture properties that are newer than gocv.
const (
	rotationAngle gocv.VideoCaptureProperties = 48
	autoRotate    gocv.VideoCaptureProperties = 49
)

// Capture is an open video, stream or camera. It belongs to one goroutine at a
// time: Close during Read frees memory that is in use.
type Capture struct {
	// Grey makes Read give only the brightness of colour frames.
	Grey bool

	video     gocv.VideoCapture
	mat, grey gocv.Mat
}

func newCapture() *Capture { return &Capture{mat: gocv.NewMat(), grey: gocv.NewMat()} }

// OpenVideo opens a file or URL with FFmpeg, which gives up on opening, and on
// each read, after timeout.
func OpenVideo(name string, timeout time.Duration) (*Capture, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	c := newCapture()
	if !C.saccade_open_video(c.handle(), cName, C.int(timeout.Milliseconds())) {
		return nil, errors.Join(ErrNotOpened, c.Close())
	}
	c.video.Set(autoRotate, 0)
	return c, nil
}

// OpenV4L2 opens the Linux camera at path.
func OpenV4L2(path string) (*Capture, error) {
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	return openDevice(cPath, 0)
}

// OpenAVFoundation opens the macOS camera with the given number.
func OpenAVFoundation(index int) (*Capture, error) { return openDevice(nil, index) }

func openDevice(path *C.char, index int) (*Capture, error) {
	c := newCapture()
	if !C.saccade_open_device(c.handle(), path, C.int(index)) {
		return nil, errors.Join(ErrNotOpened, c.Close())
	}
	return c, nil
}

// handle returns the address of the C++ pointer that is gocv.VideoCapture's
// only field. gocv has no accessor for it.
func (c *Capture) handle() *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(&c.video)) }

// Size returns the frame size that the source declares.
func (c *Capture) Size() image.Point {
	return image.Pt(int(c.video.Get(gocv.VideoCaptureFrameWidth)), int(c.video.Get(gocv.VideoCaptureFrameHeight)))
}

// FrameRate returns the frames a second that the source declares, which may be nonsense.
func (c *Capture) FrameRate() float64 { return c.video.Get(gocv.VideoCaptureFPS) }

// Mode is how a camera delivers its frames.
type Mode struct {
	Format    string // a four-character code, such as YUYV
	Size      image.Point
	FrameRate float64
}

// Request asks a camera for a mode and returns the size and rate that it then
// has. A driver that lacks a mode silently takes a near one.
func (c *Capture) Request(m Mode) (size image.Point, frameRate float64) {
	set := func(p gocv.VideoCaptureProperties, v float64) { C.saccade_set(*c.handle(), C.int(p), C.double(v)) }
	// In this order, because the sizes depend on the format and the rates on the size.
	set(gocv.VideoCaptureFOURCC, c.video.ToCodec(m.Format))
	set(gocv.VideoCaptureFrameWidth, float64(m.Size.X))
	set(gocv.VideoCaptureFrameHeight, float64(m.Size.Y))
	set(gocv.VideoCaptureFPS, m.FrameRate)
	return c.Size(), c.FrameRate()
}

// Rotation returns the clockwise turn, from 0 to 359 degrees, that stands a
// video's frames upright.
func (c *Capture) Rotation() int {
	degrees := int(c.video.Get(rotationAngle))
	if gocv.OpenCVVersion() == "4.6.0" { // this release alone counts anticlockwise
		degrees = -degrees
	}
	return (degrees%360 + 360) % 360
}

// Read waits for the next frame and cannot be interrupted. It reports false
// alike for the end, a time-out and a frame that cannot be decoded.
func (c *Capture) Read() (Pixels, bool) {
	if !C.saccade_read(*c.handle(), unsafe.Pointer(c.mat.Ptr())) {
		return Pixels{}, false
	}
	if c.Grey && c.mat.Channels() == 3 && bool(C.saccade_to_grey(unsafe.Pointer(c.mat.Ptr()), unsafe.Pointer(c.grey.Ptr()))) {
		return copyOut(&c.grey), true
	}
	return copyOut(&c.mat), true
}

// Close frees the source. It must be called once.
func (c *Capture) Close() error { return errors.Join(c.video.Close(), c.mat.Close(), c.grey.Close()) }
