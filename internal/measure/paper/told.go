package paper

import (
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/labelled"
)

// frames returns the gazes that fit a target to a fovea of any scale: one for its
// whole outline, and one for the lighter half, which is all that a display shows.
func (w *worker) frames(t display.Target) (gazes []camera.Gaze) {
	peak := slices.Max(t.Ink[:])
	for _, level := range []uint8{peak / 10, peak / 2} {
		box := labelled.Extent(t.Picture(), level+1).Add(t.Centre)
		gazes = append(gazes, camera.Gaze{
			X: float64(box.Min.X+box.Max.X-mnist.Side) / 2, Y: float64(box.Min.Y+box.Max.Y-mnist.Side) / 2,
			Scale: float64(max(box.Dx(), box.Dy())) / w.eye.Manifest().TargetHeight,
		})
	}
	return slices.Compact(gazes)
}

// studied returns the surest guess after starting from each gaze.
func (w *worker) studied(frame *camera.Frame, gazes []camera.Gaze) (string, error) {
	best := controller.Answer{Confidence: -1}
	for _, gaze := range gazes {
		a, err := w.study(frame, gaze)
		if err != nil {
			return "", err
		}
		if a.Confidence > best.Confidence {
			best = a
		}
	}
	return best.Guess, nil
}

// study lets the search itself correct a gaze and take its other views of that
// spot. It gets no leads from Where, and is stopped before it looks elsewhere.
func (w *worker) study(frame *camera.Frame, gaze camera.Gaze) (controller.Answer, error) {
	view := controller.View{Size: frame.Size()}
	for w.told.Begin(view, nil); ; {
		glimpse, err := w.eye.Fixate(frame, gaze)
		if err != nil {
			return controller.Answer{}, err
		}
		d := w.told.Step(glimpse, view)
		if d.Action == controller.Survey {
			blind := *glimpse
			blind.Map = []float64{0}
			d = w.told.Step(&blind, view)
		}
		if gaze = d.Gaze; d.Action == controller.Done || d.Glance {
			return w.told.Answers()[0], nil
		}
	}
}
