// Package baseline finds a crop in pictures as a user of OpenCV would without Saccade,
// for a taught pack to be compared with.
package baseline

import (
	"cmp"
	"image"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/measure/boxes"
)

// Methods returns template matching and ORB matching for a crop, whose finds get a
// label. Sizes bounds their longer side, and must have a Min.
func Methods(crop *camera.Frame, label string, sizes controller.Sizes) ([]boxes.Method, error) {
	t := target{label, crop.Size(), sizes.Min, cmp.Or(sizes.Max, math.Inf(1))}
	correlation, err := t.correlation(crop)
	return []boxes.Method{correlation, t.keypoints(crop)}, err
}

// target is what is sought.
type target struct {
	label       string
	size        image.Point // of the crop
	least, most float64
}

func (t target) longerSide() float64 { return float64(max(t.size.X, t.size.Y)) }

// distinct returns the finds, strongest first, that stronger ones do not cover much of.
func distinct(finds []boxes.Find) (kept []boxes.Find) {
	const overlap = 0.3
	slices.SortStableFunc(finds, boxes.StrongestFirst)
	for _, f := range finds {
		covers := func(k boxes.Find) bool {
			across, down := min(f.X+f.Width, k.X+k.Width)-max(f.X, k.X), min(f.Y+f.Height, k.Y+k.Height)-max(f.Y, k.Y)
			return across > 0 && across*down > overlap*f.Width*f.Height
		}
		if !slices.ContainsFunc(kept, covers) {
			kept = append(kept, f)
		}
	}
	return kept
}
