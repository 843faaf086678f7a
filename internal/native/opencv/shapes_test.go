package opencv_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"example.org/saccade/internal/native/opencv"
)

// A call that cannot take some shape panics, which ends the tests here.
func TestNoShapeOfPictureEndsTheProcess(t *testing.T) {
	rng := rand.NewChaCha8([32]byte{})
	noise := func(size image.Point) (*image.Gray, opencv.Pixels) {
		picture := image.NewGray(image.Rectangle{Max: size})
		_, _ = rng.Read(picture.Pix)
		return picture, opencv.Pixels{Pix: picture.Pix, Width: size.X, Height: size.Y, Channels: 1}
	}
	shapes := []image.Point{{1, 1}, {1, 300}, {300, 1}, {2, 3}, {9, 9}, {6, 384}, {384, 9}, {61, 47}}
	for _, from := range shapes {
		picture, pixels := noise(from)
		if opencv.Blur(picture, 0, 9).Rect != picture.Rect || opencv.Recompress(picture, 50).Rect != picture.Rect {
			t.Errorf("a filter changes the size %v", from)
		}
		features := opencv.FindFeatures(picture, 50)
		for _, to := range append(shapes, image.Point{}) {
			want := image.Pt(max(to.X, 1), max(to.Y, 1))
			for _, got := range []image.Rectangle{opencv.Resize(picture, to).Rect, opencv.Average(picture, to).Rect, opencv.ResizeRGBA(image.NewRGBA(picture.Rect), to).Rect} {
				if got.Size() != want {
					t.Errorf("%v resized to %v is %v", from, to, got.Size())
				}
			}
			other, template := noise(want)
			scores, places := opencv.Correlate(pixels, from, template, to)
			if fits := to == want && to.X <= from.X && to.Y <= from.Y; fits != (len(scores) > 0) || len(scores) != places.X*places.Y {
				t.Errorf("%v in %v gives %d scores for %v places", to, from, len(scores), places)
			}
			if before, after := opencv.Match(picture, other, 20, opencv.Point{X: 1e6}); len(before)+len(after) > 0 {
				t.Errorf("corners of %v are found far outside %v", from, want)
			}
			opencv.FitSimilarity(opencv.PairUp(features, opencv.FindFeatures(other, 50), 1))
		}
	}
	if _, _, ok := opencv.FitSimilarity(make([]opencv.Pair, 2)); ok {
		t.Error("two pairs are taken to agree")
	}
}
