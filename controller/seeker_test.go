package controller_test

import (
	"image"
	"image/color"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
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

// The retina reaches 54 px.
func TestASearchLooksWhereItsRetinaHasNotReached(t *testing.T) {
	digit := must(mnist.Test())[0] // a 7
	for name, c := range map[string]struct {
		size, target image.Point
		start        *controller.Answer
	}{
		"from the opposite side": {image.Pt(128, 128), image.Pt(104, 64), &controller.Answer{Gaze: camera.Gaze{X: 24, Y: 64, Scale: 1}}},
		"in a corner":            {image.Pt(128, 128), image.Pt(112, 16), nil},
		"far along a strip":      {image.Pt(480, 128), image.Pt(440, 70), nil},
	} {
		for _, find := range []string{"", "7"} {
			picture := image.NewGray(image.Rectangle{Max: c.size})
			for i := range picture.Pix {
				picture.Pix[i] = 128
			}
			for i, ink := range digit.Ink {
				picture.SetGray(c.target.X-14+i%28, c.target.Y-14+i/28, color.Gray{Y: 128 + ink/2})
			}
			frame, view := camera.FromGray(picture), controller.View{Size: c.size}
			seeker := newSeeker(t, builtin.Clutter, func(o *controller.Opts) { o.Find = find })
			search, eye := seeker.Search(), seeker.Eye()
			for d := (controller.Decision{Gaze: search.Begin(view, c.start)}); d.Action != controller.Done; {
				glimpse := must(eye.Fixate(&frame, d.Gaze.Rounded()))
				must(0, eye.Survey(&frame))
				d = search.Step(glimpse, view)
			}
			if a := search.Answers()[0]; !a.Found || a.Guess != "7" {
				t.Errorf("%s, finding %q: %+v after %d saccades", name, find, a, search.Saccades())
			}
		}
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
