package controller

import (
	"image"
	"math"

	"example.org/saccade/camera"
)

// testimony is what the picture says of a move.
type testimony int

const (
	noEvidence testimony = iota
	confirmed
	stuck    // an axis did not move
	wrongWay // or the other axis did
)

// witness checks the head's estimated moves against the picture.
type witness struct {
	sketcher
	overlays  overlays // which are left out of the sketches
	view      View     // of before; with no Focal if there is none
	before    sketch
	now       sketch
	last      []byte  // the plain sketch of the last frame that was asked for a change
	saggedFor float64 // the last that sag returned
}

func (w *witness) forget() { w.view = View{} }

// dazzled reports whether a frame is as dark or as bright as a camera's first of a new view can be.
func (w *witness) dazzled(f *camera.Frame, v View) bool {
	sum := 0
	for _, p := range w.read(f, coarse(v)) {
		sum += int(p)
	}
	mean := sum / (sketchSize * sketchSize)
	return mean < 40 || mean > 215
}

// drawWorld sketches the middle of a frame, but for what is part of the camera.
func (w *witness) drawWorld(s *sketch, f *camera.Frame, v View) {
	w.draw(s, f, coarse(v))
	for _, o := range w.overlays {
		s.erase(o.line(), coarse(v))
	}
}

// remember keeps a frame in which the head was at rest.
func (w *witness) remember(f *camera.Frame, v View) {
	w.drawWorld(&w.before, f, v)
	w.view, w.saggedFor = v, 0
}

// startFrom remembers a frame if there is none like it yet, and reports whether it did.
func (w *witness) startFrom(f *camera.Frame, v View) bool {
	first := w.view.Size != v.Size || w.view.Focal == 0
	if first {
		w.remember(f, v)
	}
	return first
}

// hear judges the way that the head has come since the frame that is remembered.
// Small moves add up until they can be judged.
func (w *witness) hear(f *camera.Frame, v View) testimony {
	const visible, alike, clearly = 3, 0.5, 0.2
	if w.startFrom(f, v) {
		return noEvidence
	}
	due := dueShift(w.view, v)
	if max(math.Abs(due[0]), math.Abs(due[1])) < visible {
		return noEvidence
	}
	w.drawWorld(&w.now, f, v)
	defer func() { w.before, w.view = w.now, v }()
	_, expected := w.before.bestIn(&w.now, shiftsNear(due))
	if expected > alike {
		return confirmed
	}
	shift, likeness := w.before.bestIn(&w.now, image.Rect(-sketchSize, -sketchSize, sketchSize, sketchSize))
	// A horizon looks the same after any pan.
	for _, aside := range [4]image.Point{{visible, 0}, {-visible, 0}, {0, visible}, {0, -visible}} {
		expected = max(expected, w.before.likeness(&w.now, shift.Add(aside)))
	}
	if likeness < max(alike, expected+clearly) {
		return noEvidence
	}
	verdict := noEvidence
	for i, went := range [2]float64{float64(shift.X), float64(shift.Y)} {
		switch {
		case math.Abs(went) >= visible && (went*due[i] < 0 || math.Abs(due[i]) < 1):
			return wrongWay
		case math.Abs(went) <= 1 && math.Abs(due[i]) >= visible:
			verdict = stuck
		}
	}
	return verdict
}

// sag returns by how many degrees the picture has dropped since it was remembered.
// While that cannot be told, it stays as it was.
func (w *witness) sag(f *camera.Frame, v View) float64 {
	const alike = 0.6
	if w.view.Size != v.Size {
		return 0
	}
	w.drawWorld(&w.now, f, v)
	if shift, peak := w.before.bestIn(&w.now, image.Rect(0, -sketchSize, 0, sketchSize)); peak > alike {
		above, below := w.before.likeness(&w.now, shift.Sub(image.Pt(0, 1))), w.before.likeness(&w.now, shift.Add(image.Pt(0, 1)))
		rows := float64(shift.Y) + (below-above)/(2*max(2*peak-above-below, 1e-6))
		w.saggedFor = -math.Atan(rows*coarse(v).Scale/v.Focal) * 180 / math.Pi
	}
	return w.saggedFor
}

// change returns the part of the picture that is new since the last call, unless
// that is none of it or much of it.
func (w *witness) change(f *camera.Frame, v View) (area image.Rectangle) {
	const clearly, most = 24, sketchSize / 2 // grey levels
	side := float64(max(v.Size.X, v.Size.Y))
	pixels := w.read(f, camera.Gaze{X: float64(v.Size.X) / 2, Y: float64(v.Size.Y) / 2, Scale: side / sketchSize})
	for i := range w.last {
		if difference := int(pixels[i]) - int(w.last[i]); max(difference, -difference) > clearly {
			area = area.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%sketchSize, i/sketchSize)))
		}
	}
	if w.last = append(w.last[:0], pixels...); area.Empty() || max(area.Dx(), area.Dy()) > most {
		return image.Rectangle{}
	}
	area = area.Sub(image.Pt(sketchSize/2, sketchSize/2))
	return image.Rectangle{area.Min.Mul(int(side)).Div(sketchSize), area.Max.Mul(int(side)).Div(sketchSize)}.Add(v.Size.Div(2))
}
