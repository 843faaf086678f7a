package camera

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"
)

func randomFrame(rng *rand.Rand, format Format, width, height int) *Frame {
	f := &Frame{Format: format, Width: width, Height: height}
	for i := range f.Planes {
		f.Planes[i] = Plane{Pix: make([]byte, (3*width+5)*height), Stride: 3*width + 5}
		for j := range f.Planes[i].Pix {
			f.Planes[i].Pix[j] = byte(rng.IntN(256))
		}
	}
	return f
}

// luma returns a pixel of the upright picture, the slow and obvious way.
func luma(f *Frame, x, y int) float64 {
	if f.Orientation&Transpose != 0 {
		x, y = y, x
	}
	if f.Orientation&MirrorX != 0 {
		x = f.Width - 1 - x
	}
	if f.Orientation&MirrorY != 0 {
		y = f.Height - 1 - y
	}
	row := f.Planes[0].Pix[y*f.Planes[0].Stride:]
	if f.Format == BGR {
		return 0.114*float64(row[3*x]) + 0.587*float64(row[3*x+1]) + 0.299*float64(row[3*x+2])
	}
	return float64(row[x])
}

// boxMean integrates the picture, its edges repeated, over a square round (x, y).
func boxMean(f *Frame, x, y, side float64) float64 {
	size, sum := f.Size(), 0.0
	if x < 0 || y < 0 || x >= float64(size.X) || y >= float64(size.Y) {
		return midGrey
	}
	overlap := func(pixel int, centre float64) float64 {
		return max(min(float64(pixel+1), centre+side/2)-max(float64(pixel), centre-side/2), 0) / side
	}
	for j := int(y-side) - 1; j <= int(y+side); j++ {
		for i := int(x-side) - 1; i <= int(x+side); i++ {
			sum += overlap(i, x) * overlap(j, y) * luma(f, min(max(i, 0), size.X-1), min(max(j, 0), size.Y-1))
		}
	}
	return sum
}

func TestWindowIsTheBoxMeanInEveryFormatAndOrientation(t *testing.T) {
	rng, w := rand.New(rand.NewPCG(1, 2)), NewWindow(12, false)
	for trial := range 480 {
		f := randomFrame(rng, Format(trial%3), 20+rng.IntN(30), 20+rng.IntN(30))
		f.Orientation = Orientation(trial % 8)
		g := Gaze{X: 70*rng.Float64() - 10, Y: 70*rng.Float64() - 10, Scale: 0.4 + 7*rng.Float64()*rng.Float64()}
		if trial%5 == 0 {
			g = Gaze{X: g.X, Y: g.Y, Scale: 1}.Rounded()
		}
		w.Read(f, g)
		for i, got := range w.Planes[0] {
			at := g.Shifted(Offset{X: float64(i%12) - 5.5, Y: float64(i/12) - 5.5})
			if want := boxMean(f, at.X, at.Y, max(g.Scale, 1)); math.Abs(float64(got)-want) > 2 {
				t.Fatalf("format %d, orientation %d, gaze %v: pixel %d is %d, want %.1f", f.Format, f.Orientation, g, i, got, want)
			}
		}
	}
}

func TestColourIsTheSameFromBGRAndYUV(t *testing.T) {
	y, cb, cr := color.RGBToYCbCr(200, 90, 30)
	plane := func(stride int, pixel ...byte) Plane { return Plane{bytes.Repeat(pixel, 64), stride} }
	for _, f := range []Frame{
		{Format: BGR, Width: 8, Height: 8, Planes: [3]Plane{plane(24, 30, 90, 200)}},
		{Format: YUV420, Width: 8, Height: 8, Planes: [3]Plane{plane(8, y), plane(4, cb), plane(4, cr)}},
	} {
		w := NewWindow(4, true)
		w.Read(&f, Gaze{X: 4, Y: 4, Scale: 1.5})
		if got := w.Image().At(3, 0); got != (color.YCbCr{Y: y, Cb: cb, Cr: cr}) {
			t.Errorf("format %d: %v", f.Format, got)
		}
	}
}

func TestFineStripesDoNotAliasAtLargeScales(t *testing.T) {
	f := &Frame{Width: 720, Height: 720, Planes: [3]Plane{{bytes.Repeat([]byte{0, 255}, 720*360), 720}}}
	w := NewWindow(16, false)
	for _, scale := range []float64{2, 8, 16, 18, 36} {
		w.Read(f, Gaze{X: 360, Y: 360, Scale: scale})
		for _, v := range w.Planes[0] {
			if v < 126 || v > 129 {
				t.Fatalf("at scale %g stripes of one pixel read as %d", scale, v)
			}
		}
	}
}

func TestWildGazesReadGreyWithoutAllocating(t *testing.T) {
	f, w := randomFrame(rand.New(rand.NewPCG(1, 2)), Grey, 30, 30), NewWindow(8, false)
	for _, g := range []Gaze{{1e300, 0, 1}, {-1e19, 5, 1}, {5, math.Inf(1), 1}, {math.NaN(), 5, 1}, {5, 5, math.NaN()}, {5, 5, 1e300}} {
		if allocations := testing.AllocsPerRun(2, func() { w.Read(f, g) }); allocations != 0 {
			t.Errorf("gaze %v allocates", g)
		}
		if bytes.Count(w.Planes[0], []byte{midGrey}) != 64 {
			t.Errorf("gaze %v reads %v", g, w.Planes[0])
		}
	}
}

func TestOrientationsCompose(t *testing.T) {
	f := randomFrame(rand.New(rand.NewPCG(1, 2)), Grey, 6, 6)
	upright := func(f Frame, o Orientation) []byte {
		w := NewWindow(6, false)
		f.Orientation = o
		w.Read(&f, Gaze{X: 3, Y: 3, Scale: 1})
		return w.Planes[0]
	}
	for first := range Orientation(8) {
		for second := range Orientation(8) {
			between := Frame{Width: 6, Height: 6, Planes: [3]Plane{{upright(*f, first), 6}}}
			if !bytes.Equal(upright(between, second), upright(*f, first.Then(second))) {
				t.Errorf("%d then %d is not %d", first, second, first.Then(second))
			}
		}
	}
}

func TestCheckRefusesShortPlanes(t *testing.T) {
	for format := range Format(4) {
		f := Frame{Format: format, Width: 4, Height: 4, Planes: [3]Plane{{make([]byte, 15), 4}}}
		if f.Check() == nil {
			t.Errorf("format %d passed", format)
		}
	}
}

func TestASparseReadIsExactWhileItsTapsSuffice(t *testing.T) {
	rng, exact, sparse := rand.New(rand.NewPCG(1, 2)), NewWindow(12, true), NewWindow(12, true)
	sparse.Taps = 4
	for trial := range 240 {
		f := randomFrame(rng, Format(trial%2), 36+12*rng.IntN(3), 36+12*rng.IntN(3))
		f.Orientation = Orientation(trial / 2 % 8)
		scale := float64(3 + rng.IntN(2))
		g := Gaze{X: scale * float64(rng.IntN(20)-2), Y: scale * float64(rng.IntN(20)-2), Scale: scale}
		exact.Read(f, g)
		sparse.Read(f, g)
		for k, plane := range exact.Planes {
			for i, want := range plane {
				if got := sparse.Planes[k][i]; math.Abs(float64(got)-float64(want)) > 2 {
					t.Fatalf("format %d, orientation %d, gaze %v: plane %d pixel %d is %d, want %d", f.Format, f.Orientation, g, k, i, got, want)
				}
			}
		}
	}
}

func TestASparseReadTakesNoMorePixelsAtAnyScale(t *testing.T) {
	w := NewWindow(8, false)
	w.Taps = 2
	for _, scale := range []int{4, 16, 60} {
		picture := image.NewGray(image.Rect(0, 0, 8*scale, 8*scale))
		frame, read := FromGray(picture), 0
		for i := range scale * scale { // light each pixel under the window's first in turn
			picture.SetGray(i%scale, i/scale, color.Gray{200})
			if w.Read(&frame, Gaze{X: 4 * float64(scale), Y: 4 * float64(scale), Scale: float64(scale)}); w.Planes[0][0] == 50 {
				read++
			}
			picture.SetGray(i%scale, i/scale, color.Gray{})
		}
		if read != 4 {
			t.Errorf("at scale %d, %d pixels count", scale, read)
		}
	}
}

func TestASparseReadSurvivesAnyGaze(t *testing.T) {
	w, f := NewWindow(8, false), randomFrame(rand.New(rand.NewPCG(1, 2)), BGR, 5, 3)
	w.Taps, f.Planes[0].Pix = 2, f.Planes[0].Pix[:2*f.Planes[0].Stride+15] // no byte to spare
	values := []float64{math.NaN(), math.Inf(1), -1e300, -3, 0, 2.5, 5, 1e9}
	for i := range len(values) * len(values) * len(values) {
		g := Gaze{X: values[i%8], Y: values[i/8%8], Scale: values[i/64]}
		if w.Read(f, g); g.X == 1e9 && g.Scale == 5 && w.Planes[0][0] != midGrey {
			t.Errorf("far outside the picture is %d", w.Planes[0][0])
		}
	}
}

func TestRGBAIsTheUprightPicture(t *testing.T) {
	for trial := range 24 {
		f := randomFrame(rand.New(rand.NewPCG(1, 2)), Format(trial%3), 7, 4)
		if f.Orientation = Orientation(trial % 8); f.Format == YUV420 {
			for i := range f.Planes[1].Pix { // so that no colour is clipped
				f.Planes[1].Pix[i], f.Planes[2].Pix[i] = 128, 128
			}
		}
		picture := f.RGBA()
		for i := range 7 * 4 {
			x, y := i%f.Size().X, i/f.Size().X
			if got := color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y; math.Abs(float64(got)-luma(f, x, y)) > 1.5 {
				t.Fatalf("format %d, orientation %d: (%d, %d) is %d, want %.1f", f.Format, f.Orientation, x, y, got, luma(f, x, y))
			}
		}
	}
}
