package rpicam_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam"
	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/internal/process/must"
)

func TestMain(m *testing.M) {
	rpicamtest.Main()
	os.Exit(m.Run())
}

func module2(fault rpicamtest.Fault) rpicamtest.Pi {
	return rpicamtest.Pi{Sensor: "imx219", Align: 64, Fault: fault}
}

func open(t testing.TB, pi rpicamtest.Pi, o rpicam.Opts) *rpicam.Dev {
	t.Helper()
	rpicamtest.Install(t, "rpicam-vid", pi)
	dev := must.Get(rpicam.Open(t.Context(), o))
	t.Cleanup(func() { dev.Close() })
	return dev
}

// take reads n frames, checks every sample in them, and returns their size.
func take(t *testing.T, dev *rpicam.Dev, n int) (size image.Point) {
	t.Helper()
	for range n {
		f, err := dev.Next(t.Context())
		if err = errors.Join(err, f.Check()); err != nil || f.Format != camera.YUV420 {
			t.Fatalf("format %d, %v", f.Format, err)
		}
		for plane, shrink := range []int{1, 2, 2} {
			for y := range f.Height / shrink {
				for x, got := range f.Planes[plane].Pix[y*f.Planes[plane].Stride:][:f.Width/shrink] {
					if want := rpicamtest.Sample(plane, x, y); got != want {
						t.Fatalf("frame %d, plane %d, (%d, %d) is %d, want %d", f.Seq, plane, x, y, got, want)
					}
				}
			}
		}
		size = f.Size()
	}
	return size
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "; ") {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") || errors.Is(err, io.EOF) {
			t.Fatalf("got %v, want one line with %q", err, part)
		}
	}
}

func gone(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

func TestTheViewIsFull(t *testing.T) {
	for _, c := range []struct {
		sensor string
		opts   rpicam.Opts
		mode   string
		size   image.Point
		rate   float64
	}{
		{"ov5647", rpicam.Opts{}, "1296x972:10", image.Pt(640, 480), 30},
		{"imx219", rpicam.Opts{}, "1640x1232:10", image.Pt(640, 480), 30},
		{"imx708", rpicam.Opts{}, "2304x1296:10", image.Pt(640, 360), 30},
		{"imx477", rpicam.Opts{}, "2028x1520:12", image.Pt(640, 480), 30},
		{"imx219", rpicam.Opts{FrameRate: 60}, "1640x1232:8", image.Pt(640, 480), 60},
		{"imx708", rpicam.Opts{FrameRate: 120}, "2304x1296:10", image.Pt(640, 360), 56.03},
		{"ov5647", rpicam.Opts{Width: 4096}, "2592x1944:10", image.Pt(2560, 1920), 15.63},
	} {
		t.Run(c.sensor, func(t *testing.T) {
			dev := open(t, rpicamtest.Pi{Sensor: c.sensor, Align: 128}, c.opts)
			size, run := take(t, dev, 1), rpicamtest.LastRun(t)
			if size != c.size || run.Mode != c.mode || min(run.ViewX, run.ViewY) < 0.995 || run.FrameRate != c.rate || dev.FrameRate() != c.rate {
				t.Errorf("%+v gave %v at %g a second from %+v", c.opts, size, dev.FrameRate(), run)
			}
		})
	}
}

func TestAnyWidthComesOutRightOnEitherPi(t *testing.T) {
	for asked, want := range map[image.Point]image.Point{
		{64, 0}: {256, 192}, {320, 0}: {384, 288}, {320, 180}: {384, 216}, {513, 0}: {640, 480}, {801, 333}: {896, 372},
	} {
		for _, align := range []int{64, 128} {
			t.Run(fmt.Sprint(asked, align), func(t *testing.T) {
				dev := open(t, rpicamtest.Pi{Sensor: "imx219", Align: align}, rpicam.Opts{Width: asked.X, Height: asked.Y})
				if got := take(t, dev, 2); got != want {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}

func TestFocusAndShutter(t *testing.T) {
	for _, c := range []struct {
		opts     rpicam.Opts
		dioptres string
		micros   int
	}{
		{rpicam.Opts{}, "", 0},
		{rpicam.Opts{Focus: 0.5, Shutter: 4 * time.Millisecond}, "2.000", 4000},
		{rpicam.Opts{Focus: rpicam.Metres(math.Inf(1))}, "0.000", 0},
	} {
		take(t, open(t, module2(rpicamtest.Healthy), c.opts), 1)
		if run := rpicamtest.LastRun(t); run.LensPosition != c.dioptres || run.Shutter != c.micros {
			t.Errorf("%+v gave %+v", c.opts, run)
		}
	}
}

func TestBadOptsAreRefusedByName(t *testing.T) {
	for o, name := range map[rpicam.Opts]string{
		{Width: -1}: "width", {Width: 5000}: "width", {Height: 480}: "height", {Width: 640, Height: 1}: "height",
		{FrameRate: math.NaN()}: "frame rate", {FrameRate: 0.5}: "frame rate", {Focus: -1}: "focus",
		{Shutter: 40 * time.Millisecond}: "shutter", {Shutter: 4000}: "shutter",
	} {
		if _, err := rpicam.Open(t.Context(), o); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%+v gave %v", o, err)
		}
	}
}

func TestOpeningFaults(t *testing.T) {
	rpicamtest.Install(t, "another-vid", module2(rpicamtest.Healthy))
	_, err := rpicam.Open(t.Context(), rpicam.Opts{})
	wantError(t, err, "not installed")

	rpicamtest.Install(t, "libcamera-vid", module2(rpicamtest.Absent))
	_, err = rpicam.Open(t.Context(), rpicam.Opts{})
	wantError(t, err, "libcamera-vid finds no camera")

	rpicamtest.Install(t, "rpicam-vid", module2(rpicamtest.Busy))
	_, err = rpicam.Open(t.Context(), rpicam.Opts{})
	wantError(t, err, "in use")

	_, err = open(t, module2(rpicamtest.Taken), rpicam.Opts{}).Next(t.Context())
	wantError(t, err, "exit status 255", "failed to acquire camera")
}

func TestACutFrameIsNotHandedOver(t *testing.T) {
	dev := open(t, module2(rpicamtest.Cuts), rpicam.Opts{})
	take(t, dev, 3)
	_, err := dev.Next(t.Context())
	wantError(t, err, "failed to queue buffer")
}

func TestCancelledReadsLeaveFramesWhole(t *testing.T) {
	dev := open(t, module2(rpicamtest.Healthy), rpicam.Opts{Width: 1600}) // more than a pipe holds
	for frames := 0; frames < 3; {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Microsecond)
		_, err := dev.Next(ctx)
		if cancel(); err == nil {
			frames++
		} else if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
	}
	take(t, dev, 1)
}

func TestCloseLetsTheProgramFinish(t *testing.T) {
	dev := open(t, module2(rpicamtest.Healthy), rpicam.Opts{})
	take(t, dev, 1)
	time.Sleep(150 * time.Millisecond) // until it is stuck on a full pipe
	dev.Close()
	if run := rpicamtest.LastRun(t); !run.Finished || !gone(run.PID) {
		t.Errorf("after Close: %+v, gone %v", run, gone(run.PID))
	}
}

func TestAStalledProgramIsQuotedAndKilled(t *testing.T) {
	dev := open(t, module2(rpicamtest.Stalls), rpicam.Opts{})
	take(t, dev, 3)
	ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, errors.New("late; look into it"))
	defer cancel()
	_, err := dev.Next(ctx)
	wantError(t, err, "late", "Device timeout detected")
	dev.Close()
	if run := rpicamtest.LastRun(t); !gone(run.PID) {
		t.Errorf("after Close: %+v is still there", run)
	}
}

// BenchmarkLive gives the share of a core that this process spends on taking in
// 640x480 at 30 frames a second.
func BenchmarkLive(b *testing.B) {
	rpicamtest.Install(b, "rpicam-vid", module2(rpicamtest.Healthy))
	connect := func(ctx context.Context) (camera.Source, error) { return rpicam.Open(ctx, rpicam.Opts{}) }
	live := must.Get(camera.OpenLive(b.Context(), connect, 10*time.Second))
	defer live.Close()
	used := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return float64(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	for b.Loop() {
		must.Get(live.Next(b.Context()))
	}
	b.ReportMetric(100*(used()-before)/float64(b.N)*rpicam.DefaultFrameRate/1e9, "%core")
}
