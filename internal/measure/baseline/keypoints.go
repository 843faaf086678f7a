package baseline

import (
	"math"
	"math/cmplx"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/internal/measure/boxes"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim"
)

const (
	usualInliers = 10 // as in OpenCV's tutorial
	leastInliers = 3
	// OpenCV's default of 500 is too few for a picture with other things in it.
	cropKeypoints, pictureKeypoints = 1000, 3000
	ratio                           = 0.8 // Lowe's
	inlierPixels                    = 5
)

// keypoints is ORB matching. A find's score is the number of the crop's keypoints that agree on it.
func (t target) keypoints(crop *camera.Frame) boxes.Method {
	template := opencv.FindFeatures(sim.Grey(crop), cropKeypoints)
	return boxes.Method{Name: "ORB matching", Threshold: usualInliers, Prepare: func(frame *camera.Frame) boxes.Search {
		picture := sim.Grey(frame)
		return func() ([]boxes.Find, error) {
			return t.instances(opencv.PairUp(template, opencv.FindFeatures(picture, pictureKeypoints), ratio)), nil
		}
	}}
}

// instances fits one copy of the crop after another to the pairs that are left.
func (t target) instances(pairs []opencv.Pair) (finds []boxes.Find) {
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
		finds = append(finds, boxes.Find{Box: t.placed(turn, shift), Score: float64(len(agreed))})
		if len(agreed) >= usualInliers {
			failures = 0
		}
	}
	return distinct(finds)
}

// placed returns the upright box round the crop, once it is turned and shifted.
func (t target) placed(turn, shift complex128) boxes.Box {
	width, height, along, across := float64(t.size.X), float64(t.size.Y), math.Abs(real(turn)), math.Abs(imag(turn))
	centre := complex(width/2, height/2)*turn + shift
	return boxes.Around(t.label, real(centre), imag(centre), along*width+across*height, across*width+along*height)
}

func complexOf(p opencv.Point) complex128 { return complex(float64(p.X), float64(p.Y)) }
