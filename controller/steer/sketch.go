package steer

import (
	"image"
	"math"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
)

// sketchSize is the side of a sketch.
const sketchSize = 32

// sketch is a high-passed thumbnail of part of a picture. Correlating two gives the shift between them.
type sketch [sketchSize][sketchSize]float32

var sketchBounds = image.Rect(0, 0, sketchSize, sketchSize)

// coarse returns the gaze whose sketch spans the picture's shorter side.
func coarse(v world.View) camera.Gaze {
	return camera.Gaze{X: float64(v.Size.X) / 2, Y: float64(v.Size.Y) / 2, Scale: float64(min(v.Size.X, v.Size.Y)) / sketchSize}
}

// dueShift returns how far a coarse sketch should shift from one view to another.
func dueShift(from, to world.View) [2]float64 {
	middle := coarse(to)
	moved := to.Picture(from.World(middle))
	return [2]float64{(moved.X - middle.X) / middle.Scale, (moved.Y - middle.Y) / middle.Scale}
}

// shiftsNear returns those of a head that should make some shift. An uncalibrated one
// may go half as far as it should, or nearly twice.
func shiftsNear(due [2]float64) image.Rectangle {
	times := func(k float64) image.Point {
		return image.Pt(int(math.Round(k*clamp(due[0], 2*sketchSize))), int(math.Round(k*clamp(due[1], 2*sketchSize))))
	}
	return image.Rectangle{times(0.5), times(1.8)}.Canon().Inset(-1)
}

func clamp(v, most float64) float64 { return min(max(v, -most), most) }

// sketcher keeps the working memory for sketches. The zero value is ready for use.
type sketcher struct {
	window *camera.Window
	drawn  sketch
}

// read returns the plain pixels of a sketch, which are valid until the next call.
func (k *sketcher) read(f *camera.Frame, g camera.Gaze) []byte {
	const taps = 6
	if k.window == nil {
		k.window = camera.NewWindow(sketchSize, false)
		k.window.Taps = taps
	}
	k.window.Read(f, g)
	return k.window.Planes[0]
}

// draw takes from each pixel the mean of those round it, so that neither light nor a plain slope counts.
// The sketch is valid until the next call.
func (k *sketcher) draw(f *camera.Frame, g camera.Gaze) *sketch {
	pixels := k.read(f, g)
	for i, p := range pixels {
		x, y, sum := i%sketchSize, i/sketchSize, 0
		box := image.Rect(x, y, x+1, y+1).Inset(-surround).Intersect(sketchBounds)
		for row := box.Min.Y; row < box.Max.Y; row++ {
			for _, q := range pixels[row*sketchSize:][box.Min.X:box.Max.X] {
				sum += int(q)
			}
		}
		k.drawn[y][x] = float32(p) - float32(sum)/float32(box.Dx()*box.Dy())
	}
	return &k.drawn
}

// surround is the radius of that mean.
const surround = 3

// inSketch returns a part of the picture in the pixels of a sketch that is drawn at a gaze.
func inSketch(part image.Rectangle, g camera.Gaze) image.Rectangle {
	at := func(p image.Point) image.Point {
		return image.Pt(int(math.Round((float64(p.X)-g.X)/g.Scale))+sketchSize/2, int(math.Round((float64(p.Y)-g.Y)/g.Scale))+sketchSize/2)
	}
	return image.Rectangle{at(part.Min), at(part.Max)}
}

// erase blanks a part of the picture, and the edge that it has left in its surround.
func (s *sketch) erase(part image.Rectangle, g camera.Gaze) {
	box := inSketch(part, g).Inset(-1).Intersect(sketchBounds)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		clear(s[y][box.Min.X:box.Max.X])
	}
}

// crop blanks all but a box of the sketch's own pixels.
func (s *sketch) crop(box image.Rectangle) {
	for y := range s {
		for x := range s[y] {
			if !image.Pt(x, y).In(box) {
				s[y][x] = 0
			}
		}
	}
}

// detailed reports whether a sketch has enough of a pattern to tell a move by.
func (s *sketch) detailed() bool { return s.likeness(s, image.Point{}) > 0.7 }

// likeness returns the correlation of a sketch, shifted, with a later one. It is 0
// where they overlap too little to say.
func (s *sketch) likeness(next *sketch, shift image.Point) float64 {
	const noise = 2 // grey levels, so that two blank pictures are not alike
	overlap := sketchBounds.Intersect(sketchBounds.Add(shift))
	count := float32(overlap.Dx() * overlap.Dy())
	if count < 0.4*sketchSize*sketchSize {
		return 0
	}
	both, earlier, later := float32(0), noise*noise*count, noise*noise*count
	for y := overlap.Min.Y; y < overlap.Max.Y; y++ {
		a := s[y-shift.Y][overlap.Min.X-shift.X:][:overlap.Dx()]
		for x, b := range next[y][overlap.Min.X:overlap.Max.X] {
			both, earlier, later = both+a[x]*b, earlier+a[x]*a[x], later+b*b
		}
	}
	return float64(both) / math.Sqrt(float64(earlier)*float64(later))
}

// drop returns by how many rows a later sketch has shifted, if it has only moved up or down.
func (s *sketch) drop(next *sketch) (rows float64, ok bool) {
	const alike = 0.6
	shift, peak := s.bestIn(next, image.Rect(0, -sketchSize, 0, sketchSize))
	// The top of a parabola through the peak and its neighbours.
	above, below := s.likeness(next, shift.Sub(image.Pt(0, 1))), s.likeness(next, shift.Add(image.Pt(0, 1)))
	return float64(shift.Y) + (below-above)/(2*max(2*peak-above-below, 1e-6)), peak > alike
}

// bestIn returns the likeliest of some shifts, both corners included.
func (s *sketch) bestIn(next *sketch, shifts image.Rectangle) (best image.Point, likeness float64) {
	for y := max(shifts.Min.Y, -sketchSize); y <= min(shifts.Max.Y, sketchSize); y++ {
		for x := max(shifts.Min.X, -sketchSize); x <= min(shifts.Max.X, sketchSize); x++ {
			if l := s.likeness(next, image.Pt(x, y)); l > likeness {
				best, likeness = image.Pt(x, y), l
			}
		}
	}
	return best, likeness
}
