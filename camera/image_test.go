package camera_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"example.org/saccade/camera"
)

func TestFromImageKeepsEveryPixelAndCopiesOnlyWhatItMust(t *testing.T) {
	whole, even, odd := image.Rect(0, 0, 11, 9), image.Rect(2, 4, 9, 9), image.Rect(3, 1, 10, 8)
	grey, rgb := image.NewGray(whole), image.NewNRGBA(whole)
	half, full := image.NewYCbCr(whole, image.YCbCrSubsampleRatio420), image.NewYCbCr(whole, image.YCbCrSubsampleRatio444)
	negative := image.NewYCbCr(whole.Sub(image.Pt(4, 4)), image.YCbCrSubsampleRatio420)
	random := rand.NewChaCha8([32]byte{})
	for _, plane := range [][]byte{grey.Pix, rgb.Pix, half.Y, half.Cb, half.Cr, full.Y, full.Cb, negative.Cb} {
		_, _ = random.Read(plane)
	}
	for i := 3; i < len(rgb.Pix); i += 4 {
		rgb.Pix[i] = 255
	}
	for name, c := range map[string]struct {
		image.Image
		first *byte // of the frame, if that is no copy
	}{
		"grey":            {grey.SubImage(odd), &grey.Pix[grey.PixOffset(3, 1)]},
		"4:2:0":           {half, &half.Y[0]},
		"4:2:0, even":     {half.SubImage(even), &half.Y[half.YOffset(2, 4)]},
		"4:2:0, odd":      {half.SubImage(odd), nil},
		"4:2:0, negative": {negative, nil},
		"4:4:4":           {full, nil},
		"RGB":             {rgb.SubImage(odd), nil},
	} {
		frame := camera.FromImage(c.Image)
		if err := frame.Check(); err != nil || c.first != nil && c.first != &frame.Planes[0].Pix[0] {
			t.Fatalf("%s is unfit, or was copied: %v", name, err)
		}
		got, want := frame.RGBA(), image.NewRGBA(image.Rectangle{Max: c.Bounds().Size()})
		draw.Draw(want, want.Rect, c.Image, c.Bounds().Min, draw.Src)
		if got.Rect != want.Rect || string(got.Pix) != string(want.Pix) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestFromImageLaysTransparencyOverGrey(t *testing.T) {
	frame := camera.FromImage(&image.NRGBA{Pix: []byte{255, 0, 0, 0, 255, 0, 0, 128}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)})
	got := frame.RGBA()
	if got.At(0, 0) != (color.RGBA{128, 128, 128, 255}) || got.At(1, 0) != (color.RGBA{192, 63, 63, 255}) {
		t.Errorf("got %v", got.Pix)
	}
}

func TestNewSourceNumbersAndStampsItsFrames(t *testing.T) {
	var failure error
	var taken time.Time
	source := camera.NewSource(func(context.Context) (image.Image, error) {
		taken = time.Now()
		return image.NewGray(image.Rect(0, 0, 1, 1)), failure
	})
	for seq := range uint64(2) {
		if f, err := source.Next(t.Context()); err != nil || f.Seq != seq || f.Captured.Before(taken) {
			t.Errorf("frame %d: %+v, %v", seq, f, err)
		}
	}
	failure = io.EOF
	if _, err := source.Next(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}
