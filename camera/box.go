package camera

import (
	"image"
	"math"
)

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
