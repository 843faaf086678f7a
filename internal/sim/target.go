package sim

import (
	"image"
	"math"
	"math/rand/v2"
	"time"

	"example.org/saccade/internal/native/opencv"
)

// Target is a flat, upright picture that faces the camera.
type Target struct {
	Picture *image.Gray
	Height  float64 // in degrees
	Path    Path
	// Alpha, unless nil, is how much each pixel hides. Picture has been multiplied by it.
	Alpha  *image.Gray
	colour *image.RGBA // nil for a grey target
}

// Path gives the direction of a target's middle at each time of the rig, and
// whether it is there at all.
type Path func(at time.Duration) (Direction, bool)

// Still is the path of a target that stays in one place.
func Still(d Direction) Path { return func(time.Duration) (Direction, bool) { return d, true } }

// Between is a path that exists from one time until another.
func (p Path) Between(from, until time.Duration) Path {
	return func(at time.Duration) (Direction, bool) {
		d, there := p(at)
		return d, there && at >= from && at < until
	}
}

// Swing is the path of a target that swings 30° each way at 0.3 Hz, from the
// middle, where it waits until the start.
func Swing(middle Direction, start time.Duration) Path {
	return func(at time.Duration) (Direction, bool) {
		return Direction{middle.Pan + 30*math.Sin(2*math.Pi*0.3*max(at-start, 0).Seconds()), middle.Tilt}, true
	}
}

// Wander is the path of a target that goes at 10 to 40° a second, and turns
// abruptly every half second to two seconds. It keeps within 40° of pan and 20°
// of tilt from straight ahead, once it has left its first place.
func Wander(first Direction, start time.Duration, seed uint64) Path {
	type turn struct {
		at    time.Duration
		place Direction
	}
	rng, turns := rand.New(rand.NewPCG(seed, 2)), []turn{{start, first}}
	return func(at time.Duration) (Direction, bool) {
		for at = max(at, start); turns[len(turns)-1].at <= at; {
			last, lasts, speed := turns[len(turns)-1], 0.5+1.5*rng.Float64(), 10+30*rng.Float64()
			up, right := math.Sincos(2 * math.Pi * rng.Float64())
			to := Direction{last.place.Pan + speed*lasts*right, last.place.Tilt + speed*lasts*up}
			if math.Abs(to.Pan) <= max(40, math.Abs(last.place.Pan)) && math.Abs(to.Tilt) <= max(20, math.Abs(last.place.Tilt)) {
				turns = append(turns, turn{last.at + time.Duration(lasts*float64(time.Second)), to})
			}
		}
		i := len(turns) - 2
		for turns[i].at > at {
			i--
		}
		from, to := turns[i].place, turns[i+1].place
		share := float64(at-turns[i].at) / float64(turns[i+1].at-turns[i].at)
		return Direction{from.Pan + share*(to.Pan-from.Pan), from.Tilt + share*(to.Tilt-from.Tilt)}, true
	}
}

// Locate returns the direction of a point of the target's picture, when its middle is at d.
func (t Target) Locate(d Direction, x, y float64) Direction {
	size, facing := t.Picture.Rect.Size(), facing(d)
	perPixel := t.span() / float64(size.Y)
	return facing.ray((x-float64(size.X)/2)*perPixel, (y-float64(size.Y)/2)*perPixel).direction()
}

// span is the target's height at a distance of 1.
func (t Target) span() float64 { return 2 * math.Tan(t.Height*degree/2) }

// NewTarget returns a target with a picture's colour and transparency, which has no
// height or path yet. The picture's rows must be packed.
func NewTarget(picture *image.RGBA) Target {
	t := Target{Picture: luma.of(picture, picture.Rect.Size()), colour: picture}
	if !picture.Opaque() {
		t.Alpha = image.NewGray(picture.Rect)
		for i := range t.Alpha.Pix {
			t.Alpha.Pix[i] = picture.Pix[4*i+3]
		}
	}
	return t
}

// seenIn returns the target with one of its planes as its picture, so many pixels high.
// Its pixels are squares, as on a screen.
func (t Target) seenIn(p plane, height int) Target {
	const longest = 1 << 14 // a strip that fills the view's height would take gigabytes
	size := t.Picture.Rect.Size()
	height = min(height, longest, longest*size.Y/size.X)
	if p != luma {
		t.Picture = p.of(t.colour, size)
	}
	size = image.Pt(size.X*height/size.Y, height)
	if t.Picture = opencv.Average(t.Picture, size); t.Alpha != nil {
		t.Alpha = opencv.Average(t.Alpha, size)
	}
	return t
}
