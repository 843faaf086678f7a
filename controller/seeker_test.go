package controller_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func newSeeker(t testing.TB, pack string, change func(*controller.Opts)) *controller.Seeker {
	t.Helper()
	eye := must.Get(must.Get(builtin.Load(pack)).Open(onnxrt.Open))
	t.Cleanup(func() { _ = eye.Close() })
	opts := controller.DefaultOpts(eye.Manifest())
	if change != nil {
		change(&opts)
	}
	return must.Get(controller.NewSeeker(eye, opts))
}

func farDigit(index int) display.Trial {
	return display.NewGenerator(must.Get(mnist.Test()), display.PaperClutter).Trial(1, index, display.Condition{Contrast: 0.7, Eccentricity: 35})
}

// The retina reaches 54 px.
func TestASearchLooksWhereItsRetinaHasNotReached(t *testing.T) {
	digit := must.Get(mnist.Test())[0] // a 7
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
				glimpse := must.Get(eye.Fixate(&frame, d.Gaze.Rounded()))
				must.Get(0, eye.Survey(&frame))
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
		if n := testing.AllocsPerRun(5, func() { must.Get(seeker.Picture(&frame)) }); n != 0 {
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
				must.Get(seeker.Picture(&frame))
			}
		})
	}
}

// label is text whose first character is centred on (x, y). Training has not seen its font.
type label struct {
	text         string
	x, y, height float64
}

var goFont = must.Get(opentype.Parse(goregular.TTF))

// page returns dark labels on light paper.
func page(width, height int, labels ...label) camera.Frame {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{220}), image.Point{}, draw.Src)
	for _, l := range labels {
		face := must.Get(opentype.NewFace(goFont, &opentype.FaceOptions{Size: l.height / 0.76, DPI: 72}))
		box, _ := font.BoundString(face, l.text[:1])
		dot := fixed.Point26_6{X: fixed.Int26_6(64 * l.x), Y: fixed.Int26_6(64 * l.y)}.Sub(box.Min.Add(box.Max).Div(fixed.I(2)))
		(&font.Drawer{Dst: picture, Src: image.NewUniform(color.Gray{40}), Face: face, Dot: dot}).DrawString(l.text)
	}
	return camera.FromGray(picture)
}

func (l label) isAt(g camera.Gaze) bool {
	const targetHeight = 18
	return math.Hypot(g.X-l.x, g.Y-l.y) < 0.2*l.height && math.Abs(math.Log2(g.Scale*targetHeight/l.height)) < 0.3
}

func TestAScanFindsADigitOfAnySizeAnywhereInAnyShapeOfPicture(t *testing.T) {
	seeker := newSeeker(t, builtin.Digits, nil)
	for _, c := range []struct {
		width, height int
		label
	}{
		{640, 480, label{"2", 14, 16, 16}},
		{640, 480, label{"5", 624, 462, 17}},
		{640, 480, label{"7", 320, 240, 33}},
		{640, 480, label{"8", 130, 380, 129}},
		{640, 480, label{"3", 400, 240, 430}},
		{2000, 60, label{"6", 1950, 30, 40}},
		{50, 900, label{"4", 25, 700, 24}},
		{28, 28, label{"9", 14, 14, 20}},
		{3000, 2000, label{"5", 2900, 60, 20}},
	} {
		frame := page(c.width, c.height, c.label)
		if r := must.Get(seeker.Picture(&frame)); !r.Answers[0].Found || r.Answers[0].Guess != c.text || !c.isAt(r.Answers[0].Gaze) || r.Stop == controller.StopBudget {
			t.Errorf("%v: %+v", c, r)
		}
	}
}

func TestAScanFindsNothingInWordsOrInPicturesTooSmallForADigit(t *testing.T) {
	seeker := newSeeker(t, builtin.Digits, nil)
	for _, frame := range []camera.Frame{
		page(1, 1), page(3, 400), page(640, 480),
		page(640, 480, label{"HOTEL LOBBY IS CLOSED", 30, 100, 30}, label{"look at all goose eggs", 30, 300, 40}),
	} {
		if r := must.Get(seeker.Picture(&frame)); r.Answers[0].Found || r.Answers[0].Guess == "" || r.Stop != controller.StopExhausted {
			t.Errorf("%v: %+v", frame.Size(), r)
		}
	}
}

func TestAllReadsEachDigitOfANumberOnceAndFindPicksOne(t *testing.T) {
	frame := page(640, 480, label{"4712 and 20368", 60, 100, 26}, label{"95", 200, 330, 150})
	answers := must.Get(newSeeker(t, builtin.Digits, func(o *controller.Opts) { o.All = true }).Picture(&frame)).Answers
	slices.SortFunc(answers, func(a, b controller.Answer) int { return int(a.Gaze.X-b.Gaze.X) + 1000*int((a.Gaze.Y-b.Gaze.Y)/100) })
	var read strings.Builder
	for _, a := range answers {
		read.WriteString(a.Guess)
	}
	if read.String() != "47122036895" {
		t.Errorf("read %s", &read)
	}
	a := must.Get(newSeeker(t, builtin.Digits, func(o *controller.Opts) { o.Find = "4" }).Picture(&frame)).Answers[0]
	if !a.Found || !(label{"4", 60, 100, 26}).isAt(a.Gaze) {
		t.Errorf("find 4: %+v", a)
	}
}

func TestARangeOfSizesLeavesOutTheRestAndCostsLess(t *testing.T) {
	frame := page(640, 480, label{"2", 60, 60, 18}, label{"6", 400, 300, 140})
	search := func(sizes string) controller.Result {
		return must.Get(newSeeker(t, builtin.Digits, func(o *controller.Opts) {
			if o.All = true; o.Sizes.UnmarshalText([]byte(sizes)) != nil {
				t.Fatal(sizes)
			}
		}).Picture(&frame))
	}
	all, large, small := search(":"), search("100:"), search("16:30")
	if len(all.Answers) != 2 || len(large.Answers) != 1 || large.Answers[0].Guess != "6" || len(small.Answers) != 1 || small.Answers[0].Guess != "2" {
		t.Errorf("all %+v, large %+v, small %+v", all.Answers, large.Answers, small.Answers)
	}
	if 2*large.Saccades > all.Saccades {
		t.Errorf("%d saccades for large digits, %d for all", large.Saccades, all.Saccades)
	}
	for _, bad := range []string{"", "40", "a:b", "200:40", "2:40", "-20:40", "NaN:", ":Inf", "16:32:64"} {
		if new(controller.Sizes).UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func TestALargeDigitTakesAFewSaccadesAtAnyResolution(t *testing.T) {
	seeker := newSeeker(t, builtin.Digits, nil)
	for _, zoom := range []float64{1, 4} {
		frame := page(int(640*zoom), int(480*zoom), label{"3", 200 * zoom, 200 * zoom, 100 * zoom})
		if r := must.Get(seeker.Picture(&frame)); r.Answers[0].Guess != "3" || r.Saccades > 10 || r.Stop != controller.StopGain {
			t.Errorf("enlarged %g times: %+v", zoom, r)
		}
	}
}
