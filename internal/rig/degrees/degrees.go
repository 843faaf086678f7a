// Package degrees holds an axis of a head as a rig's settings and its recordings spell it.
package degrees

import "example.org/saccade/actuator"

// Axis is an actuator.Axis in degrees.
type Axis struct {
	TravelMin float64 `toml:"travel_min_deg" json:"min"`
	TravelMax float64 `toml:"travel_max_deg" json:"max"`
	Centre    float64 `toml:"centre_deg" json:"centre"`
	Reversed  bool    `toml:"reversed" json:"reversed"`
	Gain      float64 `toml:"gain" json:"gain"`
	Backlash  float64 `toml:"backlash_deg" json:"backlash"`
	Speed     float64 `toml:"speed_deg_per_s" json:"speed"`
}

// AxisOf returns a in degrees.
func AxisOf(a actuator.Axis) Axis {
	in := actuator.InDegrees
	return Axis{in(a.Min), in(a.Max), in(a.Centre), a.Reversed, a.Gain, in(a.Backlash), float64(a.Speed)}
}

// Actuator is the exact inverse of AxisOf.
func (a Axis) Actuator() actuator.Axis {
	return actuator.Axis{
		Min: actuator.Angle(a.TravelMin), Max: actuator.Angle(a.TravelMax), Centre: actuator.Angle(a.Centre),
		Reversed: a.Reversed, Gain: a.Gain, Backlash: actuator.Angle(a.Backlash), Speed: actuator.Speed(a.Speed),
	}
}
