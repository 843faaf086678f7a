package controller_test

import (
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/display"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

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
