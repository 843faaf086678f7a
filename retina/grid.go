package retina

import (
	"errors"
	"math"

	"example.org/saccade/camera"
)

// Grid is a log-polar arrangement of cells round the gaze: that of a retina, or
// of the motor map from which saccades are picked. Cells are numbered ring by
// ring from the innermost. Azimuths start straight down and turn towards the right.
type Grid struct {
	Rings    int     `toml:"rings"`
	Azimuths int     `toml:"azimuths"`
	Outer    float64 `toml:"outer"`  // the last ring's radius, in retina pixels
	Growth   float64 `toml:"growth"` // the ratio of radius + Knee from one ring to the next
	// Knee is the radius within which rings are spaced evenly rather than by
	// ratio, so that few are spent on what the fovea sees anyway.
	Knee      float64 `toml:"knee"`
	Staggered bool    `toml:"staggered"` // odd rings are turned by half a cell
}

// Check reports the first setting that is out of range.
func (g Grid) Check() error {
	switch {
	case g.Rings < 2 || g.Rings > 64:
		return errors.New("rings must be from 2 to 64")
	case g.Azimuths < 4 || g.Azimuths > 256 || g.Azimuths%4 != 0:
		return errors.New("azimuths must be a multiple of 4, up to 256")
	case !(g.Growth > 1 && g.Growth <= 4):
		return errors.New("growth must be above 1 and at most 4")
	case !(g.Knee >= 0 && g.Outer <= maxSize && g.Radius(0) >= 0.1):
		return errors.New("outer, growth and knee must leave the first ring a radius of at least 0.1 px")
	}
	return nil
}

// Cells returns the number of cells.
func (g Grid) Cells() int { return g.Rings * g.Azimuths }

// Radius returns a ring's distance from the gaze. Rings may be fractional.
func (g Grid) Radius(ring float64) float64 {
	return (g.Outer+g.Knee)*math.Pow(g.Growth, ring-float64(g.Rings-1)) - g.Knee
}

// Ring is the inverse of Radius.
func (g Grid) Ring(radius float64) float64 {
	return float64(g.Rings-1) + math.Log((radius+g.Knee)/(g.Outer+g.Knee))/math.Log(g.Growth)
}

// Angle returns a cell's azimuth in radians.
func (g Grid) Angle(cell int) float64 {
	return (float64(cell%g.Azimuths) + g.stagger(cell/g.Azimuths)) * 2 * math.Pi / float64(g.Azimuths)
}

// Offset returns the saccade that leads to a cell's centre.
func (g Grid) Offset(cell int) camera.Offset {
	return Polar(g.Radius(float64(cell/g.Azimuths)), g.Angle(cell))
}

// Cell returns the cell that holds an offset. It reports false beyond the last ring.
func (g Grid) Cell(o camera.Offset) (int, bool) {
	ring := int(math.Round(max(g.Ring(o.Length()), 0)))
	if ring >= g.Rings {
		return 0, false
	}
	azimuth := int(math.Round(g.azimuth(o) - g.stagger(ring)))
	return ring*g.Azimuths + (azimuth+g.Azimuths)%g.Azimuths, true
}

// Share is a cell's part in something that lies between cells.
type Share struct {
	Cell   int
	Weight float64
}

// Around interpolates an offset between the four cells round it. The weights sum
// to 1, and fade to 0 over one ring's width beyond the last ring.
func (g Grid) Around(o camera.Offset) [4]Share {
	var shares [4]Share
	inner, outward := math.Modf(max(g.Ring(o.Length()), 0))
	for i, weight := range [2]float64{1 - outward, outward} {
		ring := int(inner) + i
		if ring >= g.Rings {
			break
		}
		before, onward := math.Modf(g.azimuth(o) - g.stagger(ring) + float64(g.Azimuths))
		shares[2*i] = Share{ring*g.Azimuths + int(before)%g.Azimuths, weight * (1 - onward)}
		shares[2*i+1] = Share{ring*g.Azimuths + (int(before)+1)%g.Azimuths, weight * onward}
	}
	return shares
}

// Polar returns the offset at a radius and an azimuth in radians.
func Polar(radius, angle float64) camera.Offset {
	sin, cos := math.Sincos(angle)
	return camera.Offset{X: radius * sin, Y: radius * cos}
}

func (g Grid) azimuth(o camera.Offset) float64 {
	return math.Atan2(o.X, o.Y) * float64(g.Azimuths) / (2 * math.Pi)
}

func (g Grid) stagger(ring int) float64 {
	if g.Staggered {
		return float64(ring%2) / 2
	}
	return 0
}
