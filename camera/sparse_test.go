package camera

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"
)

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
