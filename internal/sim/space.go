package sim

import "math"

const degree = math.Pi / 180

// vector is right, up and ahead in the world.
type vector struct{ x, y, z float64 }

func (v vector) dot(w vector) float64 { return v.x*w.x + v.y*w.y + v.z*w.z }

// mix returns a·v + b·w.
func mix(a float64, v vector, b float64, w vector) vector {
	return vector{a*v.x + b*w.x, a*v.y + b*w.y, a*v.z + b*w.z}
}

func (v vector) direction() Direction {
	return Direction{math.Atan2(v.x, v.z) / degree, math.Atan2(v.y, math.Sqrt(v.x*v.x+v.z*v.z)) / degree}
}

// Angle returns that between two directions, in degrees.
func (d Direction) Angle(e Direction) float64 {
	return math.Acos(min(facing(d).ahead.dot(facing(e).ahead), 1)) / degree
}

// axes are those of a picture that is seen from the origin.
type axes struct{ right, down, ahead vector }

func facing(d Direction) axes {
	sinPan, cosPan := math.Sincos(d.Pan * degree)
	sinTilt, cosTilt := math.Sincos(d.Tilt * degree)
	return axes{vector{cosPan, 0, -sinPan}, vector{sinTilt * sinPan, -cosTilt, sinTilt * cosPan}, vector{cosTilt * sinPan, sinTilt, cosTilt * cosPan}}
}

// turned returns the axes of a picture that must be turned clockwise to become a's.
func (a axes) turned(degrees float64) axes {
	sin, cos := math.Sincos(degrees * degree)
	return axes{mix(cos, a.right, sin, a.down), mix(-sin, a.right, cos, a.down), a.ahead}
}

// ray returns the direction of a point of the picture, at a distance of 1.
func (a axes) ray(x, y float64) vector { return mix(1, a.ahead, 1, mix(x, a.right, y, a.down)) }

// project is the inverse of ray, for what lies in front.
func (a axes) project(v vector) (x, y float64, inFront bool) {
	depth := v.dot(a.ahead)
	return v.dot(a.right) / depth, v.dot(a.down) / depth, depth > 1e-3
}
