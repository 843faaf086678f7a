package baseline

import (
	"errors"
	"image"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/internal/measure/boxes"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim"
)

const (
	usualCorrelation = 0.8 // that of OpenCV's tutorial
	leastCorrelation = 0.4
	sizesPerOctave   = 6
	// A target larger than this is sought in a shrunken picture, which is quicker and
	// forgives more.
	templateSide = 48
)

// correlation is template matching, in colour if the crop has any.
func (t target) correlation(crop *camera.Frame) (boxes.Method, error) {
	colour := crop.Format != camera.Grey
	template := pixelsOf(crop, colour)
	if slices.Equal(template.Pix[template.Channels:], template.Pix[:len(template.Pix)-template.Channels]) {
		return boxes.Method{}, errors.New("it is all one colour, which correlates with nothing")
	}
	return boxes.Method{Name: "template matching", Threshold: usualCorrelation, Prepare: func(frame *camera.Frame) boxes.Search {
		picture := pixelsOf(frame, colour)
		return func() ([]boxes.Find, error) { return t.correlate(picture, template), nil }
	}}, nil
}

func (t target) correlate(picture, template opencv.Pixels) (finds []boxes.Find) {
	scaled := func(p opencv.Pixels, by float64) image.Point {
		return image.Pt(int(math.Round(by*float64(p.Width))), int(math.Round(by*float64(p.Height))))
	}
	fits := t.longerSide() * min(float64(picture.Width)/float64(template.Width), float64(picture.Height)/float64(template.Height))
	// The crop's own size is among those tried, since it is the likeliest.
	for step := math.Ceil(sizesPerOctave * math.Log2(t.least/t.longerSide())); ; step++ {
		side := t.longerSide() * math.Exp2(step/sizesPerOctave)
		if side > min(t.most, fits) {
			return distinct(finds)
		}
		shrink := min(templateSide/side, 1)
		size := scaled(template, shrink*side/t.longerSide())
		scores, places := opencv.Correlate(picture, scaled(picture, shrink), template, size)
		for i, score := range scores {
			if x, y := i%places.X, i/places.X; score >= leastCorrelation && isPeak(scores, places, x, y) {
				box := boxes.Box{Label: t.label, X: float64(x) / shrink, Y: float64(y) / shrink, Width: float64(size.X) / shrink, Height: float64(size.Y) / shrink}
				finds = append(finds, boxes.Find{Box: box, Score: float64(score)})
			}
		}
	}
}

func isPeak(scores []float32, places image.Point, x, y int) bool {
	for row := max(y-1, 0); row < min(y+2, places.Y); row++ {
		if slices.Max(scores[row*places.X:][max(x-1, 0):min(x+2, places.X)]) > scores[y*places.X+x] {
			return false
		}
	}
	return true
}

func pixelsOf(f *camera.Frame, colour bool) opencv.Pixels {
	if colour {
		return opencv.BGR(f.RGBA())
	}
	return opencv.Pixels{Pix: sim.Grey(f).Pix, Width: f.Size().X, Height: f.Size().Y, Channels: 1}
}
