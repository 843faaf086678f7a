package camera

import (
	"image"
	"math"
)

// Gaze is the place and scale at which a picture is read. A retina pixel is one of what is
// read there. Where a gaze is said to be in the world, it has degrees in place of picture pixels.
type Gaze struct {
	X, Y  float64
	Scale float64 // picture pixels per retina pixel
}

// Offset is a displacement in retina pixels, x to the right and y down.
type Offset struct{ X, Y float64 }

// Length returns the size of the displacement.
func (o Offset) Length() float64 { return math.Sqrt(o.X*o.X + o.Y*o.Y) }

// Shifted returns the gaze after a saccade of o.
func (g Gaze) Shifted(o Offset) Gaze {
	return Gaze{X: g.X + o.X*g.Scale, Y: g.Y + o.Y*g.Scale, Scale: g.Scale}
}

// Zoomed returns the gaze at the same place, with a scale so many octaves larger.
func (g Gaze) Zoomed(octaves float64) Gaze {
	return Gaze{X: g.X, Y: g.Y, Scale: g.Scale * math.Exp2(octaves)}
}

// To returns the saccade that leads from g to the place of h.
func (g Gaze) To(h Gaze) Offset {
	return Offset{X: (h.X - g.X) / g.Scale, Y: (h.Y - g.Y) / g.Scale}
}

// Rounded returns the gaze at the nearest whole pixel. At scale 1 a window read
// there is a plain copy, with none of the blur that interpolation adds.
func (g Gaze) Rounded() Gaze {
	return Gaze{X: math.Round(g.X), Y: math.Round(g.Y), Scale: g.Scale}
}

// Box is part of a picture, in its pixels.
type Box struct {
	X, Y          float64 // the centre
	Width, Height float64
}

// Rect returns the nearest whole pixels.
func (b Box) Rect() image.Rectangle {
	corner := func(side float64) image.Point {
		return image.Pt(int(math.Round(b.X+side*b.Width/2)), int(math.Round(b.Y+side*b.Height/2)))
	}
	return image.Rectangle{Min: corner(-1), Max: corner(1)}
}
