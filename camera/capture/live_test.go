package capture

import (
	"errors"
	"image"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/process/must"
)

func TestMain(m *testing.M) {
	rpicamtest.Main()
	os.Exit(m.Run())
}

func wantStall(t *testing.T, err error, name string) {
	t.Helper()
	if wantFault(t, err, name, "no frames"); !errors.Is(err, camera.ErrStalled) {
		t.Fatalf("%v is not a stall", err)
	}
}

// recovered waits out a stall.
func recovered(t *testing.T, s *Source) (f camera.Frame) {
	t.Helper()
	eventually(t, "a frame", func() bool {
		var err error
		if f, err = s.Next(t.Context()); err != nil {
			wantStall(t, err, s.Name())
		}
		return err == nil
	})
	return f
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}

func wantNoProgram(t *testing.T, run rpicamtest.Run) {
	t.Helper()
	eventually(t, "rpicam-vid to end", func() bool { return errors.Is(syscall.Kill(run.PID, 0), syscall.ESRCH) })
}

func TestAPiCameraIsRestarted(t *testing.T) {
	for name, fault := range map[string]rpicamtest.Fault{"stalls": rpicamtest.Stalls, "cuts a frame": rpicamtest.Cuts} {
		t.Run(name, func(t *testing.T) {
			rpicamtest.Install(t, "rpicam-vid", rpicamtest.Pi{Sensor: "imx708", Align: 128, Fault: fault})
			source := must.Get(Opts{Width: 320, FrameRate: 50}.open(t.Context(), "rpicam", 2*time.Second))
			defer source.Close()
			first := rpicamtest.LastRun(t)
			rpicamtest.Set(t, rpicamtest.Pi{Sensor: "imx708", Align: 128})
			var err error
			for err == nil {
				_, err = source.Next(t.Context())
			}
			wantStall(t, err, "rpicam")
			f := recovered(t, source)
			if f.Seq < 3 || f.Size() != image.Pt(384, 216) || !source.Live() || source.FrameRate() != 50 {
				t.Errorf("frame %d is %v, at %g a second", f.Seq, f.Size(), source.FrameRate())
			}
			wantNoProgram(t, first)
			must.Get(0, source.Close())
			wantNoProgram(t, rpicamtest.LastRun(t))
		})
	}
}

func TestAPiCameraThatGivesNothingDoesNotOpen(t *testing.T) {
	rpicamtest.Install(t, "rpicam-vid", rpicamtest.Pi{Sensor: "imx219", Align: 64, Fault: rpicamtest.Silent})
	_, err := Opts{}.open(t.Context(), "rpicam", 2*time.Second)
	if wantFault(t, err, "rpicam", "no picture within 2s"); !strings.Contains(err.Error(), "Device timeout") {
		t.Errorf("%q does not quote the program", err)
	}
	wantNoProgram(t, rpicamtest.LastRun(t))
}

// usbCamera answers as V4L2 drivers do, with the nearest mode that it has.
type usbCamera struct {
	modes []opencv.Mode
	mode  opencv.Mode
}

func (c *usbCamera) Request(want opencv.Mode) (image.Point, float64) {
	distance := func(m opencv.Mode) int {
		d := max(m.Size.X-want.Size.X, want.Size.X-m.Size.X)
		if m.Format != want.Format {
			d += 1e6
		}
		return d
	}
	c.mode = slices.MinFunc(c.modes, func(a, b opencv.Mode) int { return distance(a) - distance(b) })
	return c.mode.Size, c.mode.FrameRate
}

func TestAUSBCameraCompressesOnlyWhenItMust(t *testing.T) {
	mode := func(format string, width, height int, rate float64) opencv.Mode {
		return opencv.Mode{Format: format, Size: image.Pt(width, height), FrameRate: rate}
	}
	modes := []opencv.Mode{mode("MJPG", 640, 480, 30), mode("MJPG", 1280, 720, 30), mode("YUYV", 640, 480, 29.97), mode("YUYV", 1280, 720, 10)}
	for o, want := range map[Opts]opencv.Mode{
		{}:                         modes[2],
		{Width: 700}:               modes[2],
		{Width: 1280, Height: 720}: modes[1],
		{Width: 1280, Height: 720, FrameRate: 10}: modes[3],
	} {
		cam := &usbCamera{modes: modes}
		if rate := o.negotiate(cam); cam.mode != want || rate != want.FrameRate {
			t.Errorf("%+v gave %v at %g a second, want %v", o, cam.mode, rate, want)
		}
	}
}

func TestAPiCameraFillsAgainOnlyTheFramesThatAreGivenBack(t *testing.T) {
	rpicamtest.Install(t, "rpicam-vid", rpicamtest.Pi{Sensor: "imx219", Align: 64})
	source := must.Get(Opts{Width: 128}.Open(t.Context(), "rpicam"))
	defer source.Close()
	kept, reused := map[*byte]bool{}, 0
	for i := 0; i < 12 || reused == 0 && i < 300; i++ {
		frame, err := source.Next(t.Context())
		if errors.Is(err, camera.ErrStalled) { // on a busy machine
			continue
		} else if err != nil || frame.Planes[2].Pix[1] != rpicamtest.Sample(2, 1, 0) {
			t.Fatal("a wrong frame:", err)
		}
		memory := &frame.Planes[0].Pix[0]
		if wasKept, known := kept[memory]; wasKept {
			t.Fatal("a frame that was kept has been filled again")
		} else if known {
			reused++
		}
		if kept[memory] = i%3 == 0; !kept[memory] {
			frame.Planes[2].Pix[1] = 0
			source.Recycle(frame)
		}
	}
	if reused == 0 {
		t.Error("no frame was filled again")
	}
}
