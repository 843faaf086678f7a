package config

import (
	"cmp"
	"fmt"
	"time"

	"example.org/saccade/actuator"
)

// Head is the [head] section: limits, mounting and timing, whatever the driver.
type Head struct {
	MaxSpeed        float64 `toml:"max_speed_deg_per_s"`
	MaxAcceleration float64 `toml:"max_acceleration_deg_per_s2"`
	Explore         bool    `toml:"explore"`
	Patrol          float64 `toml:"patrol_s"`

	Swapped bool    `toml:"swapped"`
	Latency float64 `toml:"latency_ms"`
	Settle  float64 `toml:"settle_ms"`
	Pan     Axis    `toml:"pan"`
	Tilt    Axis    `toml:"tilt"`
}

// unset is a limit of travel that binds no head.
const unset = 360

// Axis is an actuator.Axis in degrees.
type Axis struct {
	// The owner's limits, which calibration never changes.
	Min float64 `toml:"min_deg"`
	Max float64 `toml:"max_deg"`
	// The travel that it has found.
	TravelMin float64 `toml:"travel_min_deg"`
	TravelMax float64 `toml:"travel_max_deg"`

	Centre   float64 `toml:"centre_deg"`
	Reversed bool    `toml:"reversed"`
	Gain     float64 `toml:"gain"`
	Backlash float64 `toml:"backlash_deg"`
	Speed    float64 `toml:"speed_deg_per_s"`
}

func defaultHead() Head {
	h := Head{Explore: true, Patrol: 60}
	h.take(actuator.DefaultOpts)
	for _, a := range []*Axis{&h.Pan, &h.Tilt} {
		a.Min, a.Max, a.TravelMin, a.TravelMax = -unset, unset, -unset, unset
	}
	return h
}

// take is the inverse of Opts, but leaves the owner's limits alone.
func (h *Head) take(o actuator.Opts) {
	axis := func(a actuator.Axis, before Axis) Axis {
		return Axis{
			Min: before.Min, Max: before.Max,
			TravelMin: actuator.InDegrees(a.Min), TravelMax: actuator.InDegrees(a.Max), Centre: actuator.InDegrees(a.Centre),
			Reversed: a.Reversed, Gain: a.Gain, Backlash: actuator.InDegrees(a.Backlash), Speed: float64(a.Speed),
		}
	}
	h.MaxSpeed, h.MaxAcceleration = float64(o.MaxSpeed), float64(o.MaxAcceleration)
	h.Latency, h.Settle = counted(o.Latency, time.Millisecond), counted(o.Settle, time.Millisecond)
	h.Swapped, h.Pan, h.Tilt = o.Swapped, axis(o.Pan, h.Pan), axis(o.Tilt, h.Tilt)
}

// Limits returns those that the head keeps to: the narrower of the owner's and of its
// travel, or with neither, one that is safe for any kit.
func (a Axis) Limits() (low, high float64) {
	if low = max(a.Min, a.TravelMin); low == -unset {
		low = actuator.InDegrees(actuator.DefaultOpts.Pan.Min)
	}
	if high = min(a.Max, a.TravelMax); high == unset {
		high = actuator.InDegrees(actuator.DefaultOpts.Pan.Max)
	}
	return low, high
}

func (a Axis) between(low, high float64) actuator.Axis {
	return actuator.Axis{
		Min: actuator.Angle(low), Max: actuator.Angle(high), Centre: actuator.Angle(a.Centre),
		Reversed: a.Reversed, Gain: a.Gain, Backlash: actuator.Angle(a.Backlash), Speed: actuator.Speed(a.Speed),
	}
}

// Opts returns the section as options for actuator.New, on the real clock.
func (h Head) Opts() actuator.Opts {
	return actuator.Opts{
		Pan: h.Pan.between(h.Pan.Limits()), Tilt: h.Tilt.between(h.Tilt.Limits()), Swapped: h.Swapped,
		MaxSpeed: actuator.Speed(h.MaxSpeed), MaxAcceleration: actuator.Acceleration(h.MaxAcceleration),
		Latency: scaled(h.Latency, time.Millisecond), Settle: scaled(h.Settle, time.Millisecond),
	}
}

func (h Head) check() error {
	return cmp.Or(
		within("head.max_speed_deg_per_s", h.MaxSpeed, 5, 2000),
		within("head.max_acceleration_deg_per_s2", h.MaxAcceleration, 50, 1e5),
		within("head.patrol_s", h.Patrol, 0, 1e6),
		within("head.latency_ms", h.Latency, 0, 3000),
		within("head.settle_ms", h.Settle, 0, 3000),
		h.Pan.check("head.pan"),
		h.Tilt.check("head.tilt"),
	)
}

func (a Axis) check(section string) error {
	var empty error
	if low, high := a.Limits(); low > high {
		empty = fmt.Errorf("%s.min_deg = %v and max_deg = %v leave no travel: it would be from %v° up to %v°", section, a.Min, a.Max, low, high)
	}
	return cmp.Or(
		within(section+".min_deg", a.Min, -unset, unset), within(section+".max_deg", a.Max, -unset, unset),
		within(section+".travel_min_deg", a.TravelMin, -unset, unset), within(section+".travel_max_deg", a.TravelMax, -unset, unset), empty,
		within(section+".centre_deg", a.Centre, -180, 180), within(section+".gain", a.Gain, 0.1, 10),
		within(section+".backlash_deg", a.Backlash, 0, 10), within(section+".speed_deg_per_s", a.Speed, 1, 2000),
	)
}
