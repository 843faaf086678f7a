package capture

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam"
	"example.org/saccade/internal/media/stream"
	"example.org/saccade/internal/native/opencv"
)

func deviceNumber(source string) (n int, ok bool) {
	number, err := strconv.ParseUint(source, 10, 16)
	return int(number), err == nil
}

// isDevice reports whether source is a camera number, a character device, or a
// path where an unplugged camera would be.
func isDevice(source string) bool {
	if _, ok := deviceNumber(source); ok {
		return true
	}
	info, err := os.Stat(source)
	if err != nil {
		return strings.HasPrefix(source, "/dev/") && !strings.HasPrefix(source, "/dev/shm/")
	}
	return info.Mode()&fs.ModeCharDevice != 0
}

func (o Opts) connectDevice(source string) (link, error) {
	cam, err := openDevice(source)
	if err != nil {
		return nil, err
	}
	cam.Grey = o.Grey
	l := &usbLink{Camera: cam, frameRate: o.negotiate(cam)}
	if cam.KeepJPEG() {
		l.jpeg = &pictureDecoder{grey: o.Grey}
	}
	return l, nil
}

// usbLink gives a camera's frames in the order in which they were queued.
type usbLink struct {
	*opencv.Camera
	frameRate float64
	jpeg      *pictureDecoder // nil if the camera does not compress
}

func (l *usbLink) FrameRate() float64 { return l.frameRate }

// Next tries again after a failed read, which a signal or an empty frame can
// cause. On a camera that has gone away, all the tries take under a second.
func (l *usbLink) Next(ctx context.Context) (camera.Frame, error) {
	const tries = 300
	for range tries {
		switch pixels, ok := l.Read(); {
		case ctx.Err() != nil:
			return camera.Frame{}, context.Cause(ctx)
		case ok && l.jpeg != nil:
			return l.jpeg.decode(pixels.Pix)
		case ok:
			return wrap(pixels, camera.Upright), nil
		}
		time.Sleep(time.Millisecond)
	}
	return camera.Frame{}, stream.ErrLost
}

func openDevice(source string) (*opencv.Camera, error) {
	n, numbered := deviceNumber(source)
	if numbered && runtime.GOOS == "darwin" {
		cam, err := opencv.OpenAVFoundation(n)
		if err != nil {
			return nil, errors.New("the camera cannot be opened; check its number, and allow the terminal to use it under Privacy & Security")
		}
		return cam, nil
	}
	path := source
	if numbered {
		path = "/dev/video" + strconv.Itoa(n)
	}
	// OpenCV does not say why it failed, so the system is asked first.
	const readWrite = 6
	switch err := syscall.Access(path, readWrite); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &fault{"no such camera; plug it in, or find its number with ls /dev/video*", err}
	case errors.Is(err, fs.ErrPermission):
		return nil, &fault{"no permission to use the camera; run sudo usermod -aG video $USER and log in again", err}
	}
	cam, err := opencv.OpenV4L2(path)
	if err != nil {
		return nil, errors.New("not a camera, or in use; close other programs that use it, or try another number")
	}
	return cam, nil
}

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
