package controller

import (
	"image"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// View places a picture in the world. Without a Focal the world is the picture.
// With one the camera is a pinhole on a head that pans and then tilts, and the
// world's x and y are the pan and the downward tilt of a direction, in radians
// times Focal: near the middle of the picture, that is pixels.
type View struct {
	Size  image.Point // of the upright picture
	Focal float64     // in pixels
	Roll  float64     // the clockwise turn, in degrees, that would level the picture
	Pose  actuator.Pose
}

// Focal returns the focal length of a camera that sees so many degrees across so
// many pixels.
func Focal(pixels int, degrees float64) float64 {
	return float64(pixels) / 2 / math.Tan(degrees*math.Pi/360)
}

// World returns where in the world a gaze in the picture falls.
func (v View) World(g camera.Gaze) camera.Gaze {
	if v.Focal == 0 {
		return g
	}
	pan, tilt := v.radians()
	right, up, ahead := g.X-float64(v.Size.X)/2, float64(v.Size.Y)/2-g.Y, v.Focal
	right, up = turn(right, up, -v.Roll*math.Pi/180)
	ahead, up = turn(ahead, up, tilt)
	g.X, g.Y = v.Focal*(pan+math.Atan2(right, ahead)), -v.Focal*math.Atan2(up, math.Hypot(right, ahead))
	return g
}

// Picture is the inverse of World. A place behind the camera lands far outside
// the picture.
func (v View) Picture(w camera.Gaze) camera.Gaze {
	if v.Focal == 0 {
		return w
	}
	pan, tilt := v.radians()
	level, up := turn(1, 0, -w.Y/v.Focal)
	ahead, right := turn(level, 0, w.X/v.Focal-pan)
	ahead, up = turn(ahead, up, -tilt)
	right, up = turn(right, up, v.Roll*math.Pi/180)
	zoom := v.Focal / max(ahead, 1e-6)
	w.X, w.Y = float64(v.Size.X)/2+right*zoom, float64(v.Size.Y)/2-up*zoom
	return w
}

// Direction returns the pose that centres a place in the world. It needs a Focal.
func (v View) Direction(w camera.Gaze) (actuator.Pose, error) {
	return actuator.Degrees(w.X/v.Focal*180/math.Pi, -w.Y/v.Focal*180/math.Pi)
}

// holds reports whether a gaze in the picture's pixels lies inside it.
func (v View) holds(g camera.Gaze) bool {
	return g.X >= 0 && g.Y >= 0 && g.X <= float64(v.Size.X) && g.Y <= float64(v.Size.Y)
}

func (v View) radians() (pan, tilt float64) {
	pan, tilt = v.Pose.Degrees()
	return pan * math.Pi / 180, tilt * math.Pi / 180
}

// turn rotates (x, y) from x towards y.
func turn(x, y, angle float64) (float64, float64) {
	sin, cos := math.Sincos(angle)
	return x*cos - y*sin, x*sin + y*cos
}
