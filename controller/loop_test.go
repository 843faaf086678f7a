package controller_test

import (
	"context"
	"errors"
	"math"
	"strconv"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/display"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/internal/sim"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

var errEnough = errors.New("enough")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSeeker(t testing.TB, pack string, change func(*controller.Opts)) *controller.Seeker {
	t.Helper()
	eye := must(must(builtin.Load(pack)).Open(onnxrt.Open))
	t.Cleanup(func() { _ = eye.Close() })
	opts := controller.DefaultOpts(eye.Manifest())
	if change != nil {
		change(&opts)
	}
	return must(controller.NewSeeker(eye, opts))
}

func farDigit(index int) display.Trial {
	return display.NewGenerator(must(mnist.Test()), display.PaperClutter).Trial(1, index, display.Condition{Contrast: 0.7, Eccentricity: 35})
}

// newRig returns a loop on a simulated rig, through the real driver.
func newRig(t *testing.T, trial display.Trial) (*sim.Rig, *controller.Loop) {
	t.Helper()
	rig, opts := sim.New(), actuator.DefaultOpts
	rig.Show(camera.FromGray(trial.Picture))
	opts.Now = rig.Now
	head := must(actuator.New(must(pca9685.New(rig.Bus(), pca9685.DefaultOpts)), opts))
	return rig, &controller.Loop{Seeker: newSeeker(t, builtin.Clutter, nil), Source: rig, Head: head, FieldOfView: sim.FieldOfView}
}

func TestTheHeadTurnsToTheDigitAndStays(t *testing.T) {
	for i, name := range []string{"eye and head", "head alone", "one fixation a frame"} {
		t.Run(name, func(t *testing.T) {
			trial := farDigit(i)
			rig, loop := newRig(t, trial)
			if loop.FixedEye = i == 1; i == 2 {
				loop.Pace = controller.Deadline(rig.Now, 0)
			}
			frames := map[uint64]int{}
			loop.Seeker.Trace = func(f controller.Fixation) {
				if frames[f.Frame.Seq]++; i > 0 && frames[f.Frame.Seq] > 1 {
					t.Errorf("two fixations in frame %d", f.Frame.Seq)
				}
			}
			digit, followed := trial.Targets[0], 0
			perPixel := 2 / controller.Focal(sim.Size.X, sim.FieldOfView) * 180 / math.Pi
			var held [2]float64
			loop.Report = func(r controller.Result) error {
				if a := r.Answers[0]; !a.Found || a.Guess != strconv.Itoa(digit.Label) || followed > 0 {
					t.Fatalf("after %d frames: %+v, want %d", followed, a, digit.Label)
				}
				return nil
			}
			loop.Track = func(controller.Sighting) error {
				pan, tilt := rig.Pose()
				if followed++; followed == 3 {
					held = [2]float64{pan, tilt}
				} else if followed < 8 {
					return nil
				} else if held != [2]float64{pan, tilt} {
					t.Errorf("the head moved from %v to %g, %g for a still digit", held, pan, tilt)
				}
				if miss := math.Hypot(pan/perPixel-float64(digit.Centre.X-64), tilt/perPixel+float64(digit.Centre.Y-64)); miss > 5 {
					t.Errorf("the head points %.1f px from the digit", miss)
				}
				if followed == 8 {
					return errEnough
				}
				return nil
			}
			if err := loop.Run(t.Context()); !errors.Is(err, errEnough) {
				t.Fatal(err)
			}
		})
	}
}

func TestTheServosAreReleasedHoweverTheLoopEnds(t *testing.T) {
	for _, end := range []string{"error", "panic", "cancel", "cancel while stuck"} {
		t.Run(end, func(t *testing.T) {
			rig, loop := newRig(t, farDigit(0))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			driven := false
			loop.Report = func(controller.Result) error {
				switch driven = rig.Driven(); end {
				case "error":
					return errEnough
				case "panic":
					panic(errEnough)
				}
				for cancel(); end == "cancel while stuck" && rig.Driven(); {
					time.Sleep(time.Millisecond)
				}
				return nil
			}
			defer func() {
				if _ = recover(); !driven || rig.Driven() {
					t.Errorf("driven while running: %v, and afterwards: %v", driven, rig.Driven())
				}
			}()
			if err := loop.Run(ctx); err == nil {
				t.Error("no error")
			}
		})
	}
}

func TestSearchesDoNotAllocate(t *testing.T) {
	frame := camera.FromGray(farDigit(0).Picture)
	for _, pack := range []string{builtin.Reference, builtin.Clutter, builtin.Digits} {
		seeker := newSeeker(t, pack, nil)
		if n := testing.AllocsPerRun(5, func() { must(seeker.Picture(&frame)) }); n != 0 {
			t.Errorf("%s: %g allocations a search", pack, n)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	frame := camera.FromGray(farDigit(0).Picture)
	for _, pack := range []string{builtin.Reference, builtin.Clutter, builtin.Digits} {
		b.Run(pack, func(b *testing.B) {
			seeker := newSeeker(b, pack, nil)
			for b.Loop() {
				must(seeker.Picture(&frame))
			}
		})
	}
}
