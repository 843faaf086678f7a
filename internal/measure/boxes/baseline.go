package boxes

import (
	"cmp"
	"errors"
	"image"
	"math"
	"math/cmplx"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim"
)

// Baselines returns template matching and ORB matching, as a user of OpenCV would find a crop
// without Saccade. Their finds get a label. Sizes bounds their longer side, and must have a Min.
func Baselines(crop *camera.Frame, label string, sizes controller.Sizes) ([]Method, error) {
	t := target{label, crop.Size(), sizes.Min, cmp.Or(sizes.Max, math.Inf(1))}
	correlation, err := t.correlation(crop)
	return []Method{correlation, t.keypoints(crop)}, err
}

// target is what is sought.
type target struct {
	label       string
	size        image.Point // of the crop
	least, most float64
}

func (t target) longerSide() float64 { return float64(max(t.size.X, t.size.Y)) }

// distinct returns the finds, strongest first, that stronger ones do not cover much of.
func distinct(finds []Find) (kept []Find) {
	const overlap = 0.3
	slices.SortStableFunc(finds, StrongestFirst)
	for _, f := range finds {
		covers := func(k Find) bool {
			across, down := min(f.X+f.Width, k.X+k.Width)-max(f.X, k.X), min(f.Y+f.Height, k.Y+k.Height)-max(f.Y, k.Y)
			return across > 0 && across*down > overlap*f.Width*f.Height
		}
		if !slices.ContainsFunc(kept, covers) {
			kept = append(kept, f)
		}
	}
	return kept
}

const (
	usualCorrelation = 0.8 // that of OpenCV's tutorial
	leastCorrelation = 0.4
	sizesPerOctave   = 6
	// A target larger than this is sought in a shrunken picture, which is quicker and
	// forgives more.
	templateSide = 48
)

// correlation is template matching, in colour if the crop has any.
func (t target) correlation(crop *camera.Frame) (Method, error) {
	colour := crop.Format != camera.Grey
	template := pixelsOf(crop, colour)
	if slices.Equal(template.Pix[template.Channels:], template.Pix[:len(template.Pix)-template.Channels]) {
		return Method{}, errors.New("it is all one colour, which correlates with nothing")
	}
	return Method{Name: "template matching", Threshold: usualCorrelation, Prepare: func(frame *camera.Frame) Search {
		picture := pixelsOf(frame, colour)
		return func() ([]Find, error) { return t.correlate(picture, template), nil }
	}}, nil
}

func (t target) correlate(picture, template opencv.Pixels) (finds []Find) {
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
				box := Box{Label: t.label, X: float64(x) / shrink, Y: float64(y) / shrink, Width: float64(size.X) / shrink, Height: float64(size.Y) / shrink}
				finds = append(finds, Find{Box: box, Score: float64(score)})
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

const (
	usualInliers = 10 // as in OpenCV's tutorial
	leastInliers = 3
	// OpenCV's default of 500 is too few for a picture with other things in it.
	cropKeypoints, pictureKeypoints = 1000, 3000
	ratio                           = 0.8 // Lowe's
	inlierPixels                    = 5
)

// keypoints is ORB matching. A find's score is the number of the crop's keypoints that agree on it.
func (t target) keypoints(crop *camera.Frame) Method {
	template := opencv.FindFeatures(sim.Grey(crop), cropKeypoints)
	return Method{Name: "ORB matching", Threshold: usualInliers, Prepare: func(frame *camera.Frame) Search {
		picture := sim.Grey(frame)
		return func() ([]Find, error) {
			return t.instances(opencv.PairUp(template, opencv.FindFeatures(picture, pictureKeypoints), ratio)), nil
		}
	}}
}

// instances fits one copy of the crop after another to the pairs that are left.
func (t target) instances(pairs []opencv.Pair) (finds []Find) {
	// Chance fits come last, so a few in a row mean that no copy is left.
	const patience = 3
	for failures := 0; failures < patience; {
		turn, shift, ok := opencv.FitSimilarity(pairs)
		if !ok {
			break
		}
		agreed := map[opencv.Point]bool{}
		pairs = slices.DeleteFunc(pairs, func(p opencv.Pair) bool {
			agrees := cmplx.Abs(complexOf(p.From)*turn+shift-complexOf(p.To)) <= inlierPixels
			if agrees {
				agreed[p.From] = true
			}
			return agrees
		})
		side := t.longerSide() * cmplx.Abs(turn)
		if failures++; len(agreed) < leastInliers || side < t.least || side > t.most {
			continue
		}
		finds = append(finds, Find{Box: t.placed(turn, shift), Score: float64(len(agreed))})
		if len(agreed) >= usualInliers {
			failures = 0
		}
	}
	return distinct(finds)
}

// placed returns the upright box round the crop, once it is turned and shifted.
func (t target) placed(turn, shift complex128) Box {
	width, height, along, across := float64(t.size.X), float64(t.size.Y), math.Abs(real(turn)), math.Abs(imag(turn))
	centre := complex(width/2, height/2)*turn + shift
	return Around(t.label, real(centre), imag(centre), along*width+across*height, across*width+along*height)
}

func complexOf(p opencv.Point) complex128 { return complex(float64(p.X), float64(p.Y)) }
