package controller

import (
	"image"
	"math"

	"example.org/saccade/camera"
)

// sketchSize is the side of a sketch, which spans the picture's shorter one.
const sketchSize = 32

// sketch is a picture reduced to its coarse pattern, by which moves are told.
type sketch [sketchSize][sketchSize]float32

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
	window    *camera.Window
	view      View // of before; with no Focal if there is none
	before    sketch
	now       sketch
	last      []byte  // the plain sketch of the last frame that was asked for a change
	saggedFor float64 // the last that sag returned
}

func (w *witness) forget() { w.view = View{} }

func pitchOf(v View) float64 { return float64(min(v.Size.X, v.Size.Y)) / sketchSize }

func (w *witness) read(f *camera.Frame, v View, pitch float64) []byte {
	const taps = 6
	if w.window == nil {
		w.window = camera.NewWindow(sketchSize, false)
		w.window.Taps = taps
	}
	w.window.Read(f, camera.Gaze{X: float64(v.Size.X) / 2, Y: float64(v.Size.Y) / 2, Scale: pitch})
	return w.window.Planes[0]
}

// dazzled reports whether a frame is as dark or as bright as a camera's first of a new view can be.
func (w *witness) dazzled(f *camera.Frame, v View) bool {
	sum := 0
	for _, p := range w.read(f, v, pitchOf(v)) {
		sum += int(p)
	}
	mean := sum / (sketchSize * sketchSize)
	return mean < 40 || mean > 215
}

// draw takes from each pixel the mean of those round it, so that neither light nor a plain slope counts.
func (w *witness) draw(s *sketch, f *camera.Frame, v View) {
	const radius = 3
	pixels := w.read(f, v, pitchOf(v))
	for i, p := range pixels {
		x, y, sum := i%sketchSize, i/sketchSize, 0
		box := image.Rect(x-radius, y-radius, x+radius+1, y+radius+1).Intersect(image.Rect(0, 0, sketchSize, sketchSize))
		for row := box.Min.Y; row < box.Max.Y; row++ {
			for _, q := range pixels[row*sketchSize:][box.Min.X:box.Max.X] {
				sum += int(q)
			}
		}
		s[y][x] = float32(p) - float32(sum)/float32(box.Dx()*box.Dy())
	}
}

// remember keeps a frame in which the head was at rest.
func (w *witness) remember(f *camera.Frame, v View) {
	w.draw(&w.before, f, v)
	w.view, w.saggedFor = v, 0
}

// likeness returns the correlation of the earlier sketch, shifted, with the present
// one. It is 0 where they overlap too little to say.
func (w *witness) likeness(shift image.Point) float64 {
	const noise = 2 // grey levels, so that two blank pictures are not alike
	whole := image.Rect(0, 0, sketchSize, sketchSize)
	overlap := whole.Intersect(whole.Add(shift))
	count := float32(overlap.Dx() * overlap.Dy())
	if count < 0.4*sketchSize*sketchSize {
		return 0
	}
	both, earlier, later := float32(0), noise*noise*count, noise*noise*count
	for y := overlap.Min.Y; y < overlap.Max.Y; y++ {
		a := w.before[y-shift.Y][overlap.Min.X-shift.X:][:overlap.Dx()]
		for x, b := range w.now[y][overlap.Min.X:overlap.Max.X] {
			both, earlier, later = both+a[x]*b, earlier+a[x]*a[x], later+b*b
		}
	}
	return float64(both) / math.Sqrt(float64(earlier)*float64(later))
}

// bestIn returns the likeliest of some shifts, both corners included.
func (w *witness) bestIn(shifts image.Rectangle) (best image.Point, likeness float64) {
	for y := max(shifts.Min.Y, -sketchSize); y <= min(shifts.Max.Y, sketchSize); y++ {
		for x := max(shifts.Min.X, -sketchSize); x <= min(shifts.Max.X, sketchSize); x++ {
			if l := w.likeness(image.Pt(x, y)); l > likeness {
				best, likeness = image.Pt(x, y), l
			}
		}
	}
	return best, likeness
}

// hear judges the way that the head has come since the frame that is remembered.
// Small moves add up until they can be judged.
func (w *witness) hear(f *camera.Frame, v View) testimony {
	const visible, alike, clearly = 3, 0.5, 0.2
	if w.view.Size != v.Size || w.view.Focal == 0 {
		w.remember(f, v)
		return noEvidence
	}
	middle := camera.Gaze{X: float64(v.Size.X) / 2, Y: float64(v.Size.Y) / 2}
	moved := v.Picture(w.view.World(middle))
	due := [2]float64{(moved.X - middle.X) / pitchOf(v), (moved.Y - middle.Y) / pitchOf(v)}
	if max(math.Abs(due[0]), math.Abs(due[1])) < visible {
		return noEvidence
	}
	w.draw(&w.now, f, v)
	defer func() { w.before, w.view = w.now, v }()
	// An uncalibrated head may go half as far as it should, or nearly twice.
	times := func(k float64) image.Point {
		return image.Pt(int(math.Round(k*clamp(due[0], 2*sketchSize))), int(math.Round(k*clamp(due[1], 2*sketchSize))))
	}
	_, expected := w.bestIn(image.Rectangle{times(0.5), times(1.8)}.Canon().Inset(-1))
	if expected > alike {
		return confirmed
	}
	shift, likeness := w.bestIn(image.Rect(-sketchSize, -sketchSize, sketchSize, sketchSize))
	// A horizon looks the same after any pan.
	for _, aside := range [4]image.Point{{visible, 0}, {-visible, 0}, {0, visible}, {0, -visible}} {
		expected = max(expected, w.likeness(shift.Add(aside)))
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

func clamp(v, most float64) float64 { return min(max(v, -most), most) }

// sag returns by how many degrees the picture has dropped since it was remembered.
// While that cannot be told, it stays as it was.
func (w *witness) sag(f *camera.Frame, v View) float64 {
	const alike = 0.6
	if w.view.Size != v.Size {
		return 0
	}
	w.draw(&w.now, f, v)
	if shift, peak := w.bestIn(image.Rect(0, -sketchSize, 0, sketchSize)); peak > alike {
		above, below := w.likeness(shift.Sub(image.Pt(0, 1))), w.likeness(shift.Add(image.Pt(0, 1)))
		rows := float64(shift.Y) + (below-above)/(2*max(2*peak-above-below, 1e-6))
		w.saggedFor = -math.Atan(rows*pitchOf(v)/v.Focal) * 180 / math.Pi
	}
	return w.saggedFor
}

// change returns the part of the picture that is new since the last call, unless
// that is none of it or much of it.
func (w *witness) change(f *camera.Frame, v View) (area image.Rectangle) {
	const clearly, most = 24, sketchSize / 2 // grey levels
	side := float64(max(v.Size.X, v.Size.Y))
	pixels := w.read(f, v, side/sketchSize)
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
