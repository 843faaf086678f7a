package capture

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

// The test runs again in a process whose V4L2 calls go to testdata/v4l2.c, through OpenCV's own driver.
func TestAUSBCamerasDamagedFramesAreDropped(t *testing.T) {
	if format := os.Getenv("USB_FORMAT"); format != "" {
		watchUSB(t, format)
		return
	}
	emulator := filepath.Join(t.TempDir(), "v4l2.so")
	if said, err := exec.Command("gcc", "-shared", "-fPIC", "-o", emulator, "testdata/v4l2.c").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	good := fixture("same/colour.jpg")
	end := len(good) - 2
	for format, frames := range map[string][][]byte{
		"YUYV": {runFFmpeg(t, "-i", "testdata/colour.png", "-pix_fmt", "yuyv422", "-f", "rawvideo", "-")},
		"MJPG": {
			good, good[:end/2], // cut off
			slices.Concat(good, make([]byte, 99)), slices.Concat(good[:end/2], make([]byte, end)), // padded
			good[:end], slices.Concat(good[:end-500], good[end-100:]), // with no end marker, and with a hole
			good, bytes.Repeat([]byte{7}, 3000),
		},
	} {
		dir := t.TempDir()
		for n, frame := range frames {
			write(t, dir, fmt.Sprint(n), frame)
		}
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LD_PRELOAD="+emulator, "USB_FORMAT="+format, "USB_FRAMES="+dir)
		if said, err := child.CombinedOutput(); err != nil || !strings.HasPrefix(string(said), "PASS") {
			t.Errorf("%s: %v\n%s", format, err, said)
		}
	}
}

func watchUSB(t *testing.T, format string) {
	link := must.Get(Opts{}.connectDevice("/dev/zero"))
	defer link.Close()
	const frames = 16
	good := 0
	for range frames {
		f, err := link.Next(t.Context())
		if _, bad := errors.AsType[*camera.BadFrameError](err); bad {
			continue
		}
		if good++; difference(t, must.Get(f, err), clean("colour.png")) > lossy {
			t.Errorf("good frame %d is damaged", good)
		}
	}
	if want := map[string]int{"YUYV": frames, "MJPG": frames / 2}[format]; good != want || link.FrameRate() != 30 {
		t.Errorf("%d frames are good, want %d, at %g a second", good, want, link.FrameRate())
	}
}
