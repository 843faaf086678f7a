// Package actuator points a pan-tilt head. It keeps every caller inside the
// limits of travel, speed and acceleration and, since hobby servos report nothing
// back, estimates from its own commands where the head pointed at a given time.
//
// The subpackages hold the drivers and their emulators.
package actuator

import (
	"fmt"
	"math"
	"time"

	"periph.io/x/conn/v3/physic"
)

// Pose is a direction of the head. Zero is straight ahead; positive is right
// and up.
type Pose struct{ Pan, Tilt physic.Angle }

// Degrees returns the pose at the given angles. It refuses NaN and infinities,
// which would otherwise turn into arbitrary angles.
func Degrees(pan, tilt float64) (Pose, error) {
	if !finite(pan) || !finite(tilt) {
		return Pose{}, fmt.Errorf("actuator: pan %v, tilt %v is not a direction", pan, tilt)
	}
	return Pose{Pan: Angle(pan), Tilt: Angle(tilt)}, nil
}

// Degrees returns the pose's angles in degrees.
func (p Pose) Degrees() (pan, tilt float64) { return InDegrees(p.Pan), InDegrees(p.Tilt) }

// String formats the pose in degrees.
func (p Pose) String() string {
	pan, tilt := p.Degrees()
	return fmt.Sprintf("pan %.1f°, tilt %.1f°", pan, tilt)
}

// Distance returns how far apart two poses are, in degrees of pan and tilt.
func (p Pose) Distance(q Pose) float64 {
	return math.Hypot(InDegrees(p.Pan-q.Pan), InDegrees(p.Tilt-q.Tilt))
}

// Course is the motion of a target as it was at some time. Pan comes first.
type Course struct {
	At           time.Time
	Pose         Pose
	Velocity     [2]Speed
	Acceleration [2]Acceleration
}

// ahead returns one axis's angle and speed, in degrees, so long after At.
func (c Course) ahead(axis int, after time.Duration) (angle, speed float64) {
	// No target keeps its acceleration for long, nor its speed for much longer.
	const accelerates, moves = 0.16, 0.7
	t := clamp(after.Seconds(), -moves, moves) // below as well, or a course from the far future gives NaN
	u, v, a := min(t, accelerates), float64(c.Velocity[axis]), float64(c.Acceleration[axis])
	angle = InDegrees([2]physic.Angle{c.Pose.Pan, c.Pose.Tilt}[axis]) + v*t + a*u*(t-u/2)
	return angle, v + a*u
}

// Angle returns so many degrees, which must not be NaN. It saturates far beyond
// any travel, so that a huge value cannot overflow and change sides.
func Angle(degrees float64) physic.Angle {
	const limit = 1e9
	return physic.Angle(math.Round(clamp(degrees, -limit, limit) * float64(physic.Degree)))
}

// InDegrees is the inverse of Angle.
func InDegrees(a physic.Angle) float64 { return float64(a) / float64(physic.Degree) }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }
