package baseline

import (
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	rt "example.org/saccade/internal/record/recordtest"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/measure/boxes"
	"example.org/saccade/internal/native/opencv"
)

func texture(seed uint64, width, height int) *image.Gray {
	rng, coarse := rand.New(rand.NewPCG(seed, 0)), image.NewGray(image.Rect(0, 0, width/5+1, height/5+1))
	for i := range coarse.Pix {
		coarse.Pix[i] = uint8(rng.IntN(256))
	}
	return opencv.Resize(coarse, image.Pt(width, height))
}

// search returns each method's finds at its usual threshold.
func search(crop, picture *image.Gray) map[string][]boxes.Find {
	methods := rt.Must(Methods(new(camera.FromGray(crop)), "it", controller.Sizes{Min: 40}))
	found := map[string][]boxes.Find{}
	for _, m := range methods {
		finds := rt.Must(m.Prepare(new(camera.FromGray(picture)))())
		found[m.Name] = slices.DeleteFunc(finds, func(f boxes.Find) bool { return f.Score < m.Threshold })
	}
	return found
}

func TestBothFindCopiesOfTwoSizes(t *testing.T) {
	crop, picture := texture(1, 60, 90), texture(2, 280, 200)
	copies := []image.Rectangle{image.Rect(20, 70, 80, 160), image.Rect(150, 30, 234, 156)}
	for _, at := range copies {
		draw.Draw(picture, at, opencv.Resize(crop, at.Size()), image.Point{}, draw.Src)
	}
	for name, finds := range search(crop, picture) {
		for _, at := range copies {
			near := func(f boxes.Find) bool {
				return max(math.Abs(f.X-float64(at.Min.X)), math.Abs(f.Y-float64(at.Min.Y)), math.Abs(f.Height-float64(at.Dy()))) < 5
			}
			if len(finds) != len(copies) || !slices.ContainsFunc(finds, near) {
				t.Errorf("%s: %+v, want two, and one at %v", name, finds, at)
			}
		}
	}
}

// OpenCV would end the process.
func TestOddPicturesGiveNoFinds(t *testing.T) {
	for _, crop := range []*image.Gray{texture(1, 60, 90), texture(1, 1, 300), texture(1, 9, 9)} {
		for _, picture := range []*image.Gray{texture(2, 1, 1), texture(2, 300, 2), texture(2, 9, 9), image.NewGray(image.Rect(0, 0, 64, 64))} {
			for name, finds := range search(crop, picture) {
				if len(finds) > 0 {
					t.Errorf("%s: %v in %v: %+v", name, crop.Rect, picture.Rect, finds)
				}
			}
		}
	}
	if _, err := Methods(new(camera.FromGray(image.NewGray(image.Rect(0, 0, 30, 30)))), "it", controller.Sizes{Min: 16}); err == nil {
		t.Error("a blank crop is accepted")
	}
}
