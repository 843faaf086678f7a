package capture

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.org/saccade/camera"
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
	switch {
	case runtime.GOOS == "darwin" && numbered:
		return openMacCamera(n)
	case numbered:
		return openLinuxCamera("/dev/video" + strconv.Itoa(n))
	}
	return openLinuxCamera(source)
}

func openMacCamera(n int) (*opencv.Camera, error) {
	cam, err := opencv.OpenAVFoundation(n)
	if err != nil {
		return nil, errors.New("the camera cannot be opened; check its number, and allow the terminal to use it under Privacy & Security")
	}
	return cam, nil
}

func openLinuxCamera(path string) (*opencv.Camera, error) {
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
