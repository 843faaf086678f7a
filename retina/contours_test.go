package retina

import (
	"image"
	"math"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

// contoursOf returns one cell's channels for a picture given round the gaze.
func contoursOf(cell int, picture func(x, y float64) float64) (channels [contourChannels]float64) {
	o := SceneOpts
	img := image.NewGray(image.Rect(0, 0, o.Size, o.Size))
	for i := range img.Pix {
		img.Pix[i] = uint8(picture(float64(i%o.Size-o.Size/2)+0.5, float64(i/o.Size-o.Size/2)+0.5))
	}
	frame, values := camera.FromGray(img), make([]float32, o.Len())
	must.Get(New(o)).NewEncoder().Encode(values, &frame, camera.Gaze{X: float64(o.Size / 2), Y: float64(o.Size / 2), Scale: 1})
	for k := range channels {
		channels[k] = float64(values[k*o.Cells()+cell])
	}
	return channels
}

func TestContoursAreRelativeToTheAzimuthAndBlindToContrast(t *testing.T) {
	const ring = 11
	radius := SceneOpts.Radius(ring)
	for _, contrast := range []float64{40, 200} {
		for azimuth := 0; azimuth < SceneOpts.Azimuths; azimuth += 7 {
			cell := ring*SceneOpts.Azimuths + azimuth
			circle := contoursOf(cell, func(x, y float64) float64 { return 230 - contrast*math.Exp(-math.Pow(math.Hypot(x, y)-radius, 2)/2) })
			if circle[contourGrainCos] < 1.6 || math.Abs(circle[contourGrainSin]) > 0.3 || circle[contourPolarity] > -0.5 || math.Abs(circle[contourStepOut]) > 0.4 {
				t.Errorf("a dark circle of contrast %g, at azimuth %d: %.2f", contrast, azimuth, circle)
			}
			disc := contoursOf(cell, func(x, y float64) float64 { return 20 + contrast/(1+math.Exp(math.Hypot(x, y)-radius)) })
			if disc[contourStepOut] > -1.4 || math.Abs(disc[contourStepAlong]) > 0.2 {
				t.Errorf("a bright disc of contrast %g, at azimuth %d: %.2f", contrast, azimuth, disc)
			}
		}
	}
}

func TestContoursOfABlankViewAreFinite(t *testing.T) {
	for k, v := range contoursOf(0, func(_, _ float64) float64 { return 255 }) {
		if !(math.Abs(v) < 3) {
			t.Errorf("channel %d is %g", k, v)
		}
	}
}
