package fovea_test

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"math"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/process/must"
)

func Example() {
	picture := image.NewGray(image.Rect(0, 0, 128, 128))
	picture.SetGray(50, 50, color.Gray{Y: 255})
	frame := camera.FromGray(picture)

	f, err := fovea.New(fovea.DefaultOpts)
	if err != nil {
		log.Fatal(err)
	}
	values := make([]float32, 28*28)
	f.Read(values, &frame, camera.Gaze{X: 64, Y: 64, Scale: 1})
	fmt.Println(values[:3])
	// Output: [4 -4 -4]
}

func TestColourComesAsThreePlanes(t *testing.T) {
	f := must.Get(fovea.New(fovea.Opts{Size: 4, Colour: true, Deviation: 1}))
	red := camera.Frame{Format: camera.BGR, Width: 1, Height: 1, Planes: [3]camera.Plane{{Pix: []byte{0, 0, 255}, Stride: 3}}}
	values := make([]float32, 3*4*4)
	f.Read(values, &red, camera.Gaze{X: 0.5, Y: 0.5, Scale: 0.1})
	for plane, want := range []float64{0.299, 0.332, 1} {
		if got := values[plane*16+5]; math.Abs(float64(got)-want) > 0.005 {
			t.Errorf("plane %d holds %g, want %g", plane, got, want)
		}
	}
}

func TestAMarkIsClearOnlyOnPlainSurroundings(t *testing.T) {
	f := must.Get(fovea.New(fovea.Opts{Size: 32, Deviation: 1}))
	for strokes, want := range map[int]float64{0: 0, 1: 2, 2: 0} {
		picture := image.NewGray(image.Rect(0, 0, 32, 32))
		for i := range 18 * strokes { // the second stands where a neighbouring letter would
			picture.SetGray(16+10*(i/18), 7+i%18, color.Gray{Y: 200})
		}
		frame := camera.FromGray(picture)
		f.Read(make([]float32, 32*32), &frame, camera.Gaze{X: 16, Y: 16, Scale: 1})
		if got := f.Clearance(18); math.Abs(got-want) > 0.1 {
			t.Errorf("%d strokes: %g, want %g", strokes, got, want)
		}
	}
}
