// Package actuator points a pan-tilt head. It keeps every caller inside the
// travel limits and, since hobby servos report nothing back, estimates from its
// own commands where the head pointed at a given time.
//
// The subpackages hold the drivers and their emulators.
package actuator

import (
	"fmt"
	"math"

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
	return Pose{Pan: angle(pan), Tilt: angle(tilt)}, nil
}

// Degrees returns the pose's angles in degrees.
func (p Pose) Degrees() (pan, tilt float64) {
	return degrees(p.Pan), degrees(p.Tilt)
}

// String formats the pose in degrees.
func (p Pose) String() string {
	pan, tilt := p.Degrees()
	return fmt.Sprintf("pan %.1f°, tilt %.1f°", pan, tilt)
}

// distance returns the longer of the two axes' ways to q. They turn at the same
// time, so that one decides how long a move takes.
func (p Pose) distance(q Pose) physic.Angle {
	return max(p.Pan-q.Pan, q.Pan-p.Pan, p.Tilt-q.Tilt, q.Tilt-p.Tilt)
}

// towards returns p with each axis turned towards q by at most step.
func (p Pose) towards(q Pose, step physic.Angle) Pose {
	return Pose{
		Pan:  Range{p.Pan - step, p.Pan + step}.clamp(q.Pan),
		Tilt: Range{p.Tilt - step, p.Tilt + step}.clamp(q.Tilt),
	}
}

// angle saturates far beyond any travel, so that a huge value cannot overflow
// and change sides.
func angle(degrees float64) physic.Angle {
	const limit = 1e9
	return physic.Angle(math.Round(min(max(degrees, -limit), limit) * float64(physic.Degree)))
}

func degrees(a physic.Angle) float64 { return float64(a) / float64(physic.Degree) }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
