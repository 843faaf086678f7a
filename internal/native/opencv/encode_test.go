package opencv

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

// slopes returns a frame with padded rows, in which each channel has its own gradient.
func slopes(format camera.Format) camera.Frame {
	f := camera.Frame{Format: format, Width: 61, Height: 41}
	channels := 1
	if format == camera.BGR {
		channels = 3
	}
	for p := range f.Planes {
		stride := channels*f.Width + 5
		f.Planes[p] = camera.Plane{Pix: make([]byte, stride*f.Height), Stride: stride}
		for i := range f.Planes[p].Pix {
			x, y, c := i%stride/channels, i/stride, p+i%stride%channels
			f.Planes[p].Pix[i] = byte([]int{40 + x + 2*y, 90 + 2*x, 170 - 3*y, 0, 0}[c])
		}
	}
	return f
}

func TestJPEGShowsWhatRGBADoes(t *testing.T) {
	encoder := JPEG{Longest: 100, Quality: 95}
	for _, format := range []camera.Format{camera.Grey, camera.BGR, camera.YUV420} {
		for orientation := range camera.Orientation(8) {
			f := slopes(format)
			f.Orientation = orientation
			want := f.RGBA()
			for name, got := range map[string]image.Image{"frame": decoded(encoder.Frame(&f)), "picture": decoded(encoder.Picture(want))} {
				if miss := worstMiss(got, want); miss > 10 {
					t.Errorf("%s of format %d, orientation %d is off by %d levels", name, format, orientation, miss)
				}
			}
			if !bytes.Equal(f.Planes[0].Pix, slopes(format).Planes[0].Pix) {
				t.Fatalf("format %d, orientation %d: the frame was written to", format, orientation)
			}
		}
	}
}

func TestJPEGShrinksALargeFrame(t *testing.T) {
	f := slopes(camera.YUV420)
	f.Orientation = camera.Rotate90
	got := decoded(JPEG{Longest: 30, Quality: 80}.Frame(&f))
	if size := got.Bounds().Size(); size != image.Pt(20, 30) {
		t.Errorf("it is %v", size)
	}
}

func decoded(file []byte, err error) image.Image {
	return must.Get(jpeg.Decode(bytes.NewReader(must.Get(file, err))))
}

func worstMiss(got image.Image, want *image.RGBA) (worst int) {
	if got.Bounds() != want.Rect {
		return 255
	}
	for i := 0; i < len(want.Pix); i += 4 {
		r, g, b, _ := got.At(i%want.Stride/4, i/want.Stride).RGBA()
		for c, level := range []uint32{r, g, b} {
			miss := int(level>>8) - int(want.Pix[i+c])
			worst = max(worst, miss, -miss)
		}
	}
	return worst
}
