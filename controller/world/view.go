// Package world maps between a picture and the directions round a camera that moves.
package world

import (
	"image"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

const degree = math.Pi / 180

// View places a picture in the world. The camera is a pinhole on a head that pans and
// then tilts. A gaze in the world is in degrees, so that it outlasts a move or a zoom:
// X is the pan, Y the tilt downwards, and Scale the degrees in a retina pixel.
//
// A view with no Focal is of a camera with no head, and its world is the picture.
type View struct {
	Size  image.Point // of the upright picture
	Focal float64     // in pixels
	Roll  float64     // the clockwise turn, in degrees, that would level the picture
	Pose  actuator.Pose
}

// Focal returns the focal length of a camera that sees so many degrees across so
// many pixels.
func Focal(pixels int, degrees float64) float64 {
	return float64(pixels) / 2 / math.Tan(degrees*degree/2)
}

// World returns where in the world a gaze in the picture falls.
func (v View) World(g camera.Gaze) camera.Gaze {
	if v.Focal == 0 {
		return g
	}
	pan, tilt := v.radians()
	right, up, ahead := g.X-float64(v.Size.X)/2, float64(v.Size.Y)/2-g.Y, v.Focal
	right, up = turn(right, up, -v.Roll*degree)
	ahead, up = turn(ahead, up, tilt)
	pan, tilt = pan+math.Atan2(right, ahead), math.Atan2(up, math.Hypot(right, ahead))
	return camera.Gaze{X: pan / degree, Y: -tilt / degree, Scale: g.Scale / v.Pixels(1)}
}

// Picture is the inverse of World. A place behind the camera lands far outside
// the picture.
func (v View) Picture(w camera.Gaze) camera.Gaze {
	if v.Focal == 0 {
		return w
	}
	pan, tilt := v.radians()
	level, up := turn(1, 0, -w.Y*degree)
	ahead, right := turn(level, 0, w.X*degree-pan)
	ahead, up = turn(ahead, up, -tilt)
	right, up = turn(right, up, v.Roll*degree)
	zoom := v.Focal / max(ahead, 1e-6)
	return camera.Gaze{X: snap(float64(v.Size.X)/2 + right*zoom), Y: snap(float64(v.Size.Y)/2 - up*zoom), Scale: snap(v.Pixels(w.Scale))}
}

// snap drops the rounding errors of a trip to the world and back. A gaze on the edge
// of a pixel would otherwise read one side or the other by chance.
func snap(pixels float64) float64 { return math.Round(pixels*0x1p36) / 0x1p36 }

// Pixels returns how many a length in the world spans, in the middle of the picture.
func (v View) Pixels(length float64) float64 {
	if v.Focal == 0 {
		return length
	}
	return length * (v.Focal * degree)
}

// Direction returns the pose that centres a place in the world. It needs a Focal.
func (v View) Direction(w camera.Gaze) (actuator.Pose, error) { return actuator.Degrees(w.X, -w.Y) }

// Shows reports whether a direction lies far enough inside the picture for a
// target there to be whole. It needs a Focal.
func (v View) Shows(direction actuator.Pose) bool {
	pan, tilt := direction.Degrees()
	return v.Holds(v.Picture(camera.Gaze{X: pan, Y: -tilt}), 0.08*float64(min(v.Size.X, v.Size.Y)))
}

// Holds reports whether a gaze in the picture's pixels lies at least a margin inside it.
func (v View) Holds(g camera.Gaze, margin float64) bool {
	return min(g.X, g.Y, float64(v.Size.X)-g.X, float64(v.Size.Y)-g.Y) >= margin
}

func (v View) radians() (pan, tilt float64) {
	pan, tilt = v.Pose.Degrees()
	return pan * degree, tilt * degree
}

// turn rotates (x, y) from x towards y.
func turn(x, y, angle float64) (float64, float64) {
	sin, cos := math.Sincos(angle)
	return x*cos - y*sin, x*sin + y*cos
}
