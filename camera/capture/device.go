package capture

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"example.org/saccade/internal/opencv"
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
	capture, err := openDevice(source)
	if err != nil {
		return nil, err
	}
	capture.Grey = o.Grey
	return &feed{Capture: capture, frameRate: o.negotiate(capture)}, nil
}

func openDevice(source string) (*opencv.Capture, error) {
	n, numbered := deviceNumber(source)
	switch {
	case runtime.GOOS == "darwin" && numbered:
		return openMacCamera(n)
	case numbered:
		return openLinuxCamera("/dev/video" + strconv.Itoa(n))
	}
	return openLinuxCamera(source)
}

func openMacCamera(n int) (*opencv.Capture, error) {
	capture, err := opencv.OpenAVFoundation(n)
	if err != nil {
		return nil, errors.New("the camera cannot be opened; check its number, and allow the terminal to use it under Privacy & Security")
	}
	return capture, nil
}

func openLinuxCamera(path string) (*opencv.Capture, error) {
	// OpenCV does not say why it failed, so the system is asked first.
	const readWrite = 6
	switch err := syscall.Access(path, readWrite); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &fault{"no such camera; plug it in, or find its number with ls /dev/video*", err}
	case errors.Is(err, fs.ErrPermission):
		return nil, &fault{"no permission to use the camera; run sudo usermod -aG video $USER and log in again", err}
	}
	capture, err := opencv.OpenV4L2(path)
	if err != nil {
		return nil, errors.New("not a camera, or in use; close other programs that use it, or try another number")
	}
	return capture, nil
}
