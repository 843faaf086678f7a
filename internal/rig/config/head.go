package config

import (
	"cmp"
	"fmt"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/internal/rig/degrees"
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

// Unset is a limit of travel that binds no head.
const Unset = 360

// Axis is the [head.pan] or [head.tilt] section.
type Axis struct {
	// The owner's limits, which calibration never changes.
	Min float64 `toml:"min_deg"`
	Max float64 `toml:"max_deg"`
	// What it has found.
	degrees.Axis
}

func defaultHead() Head {
	h := Head{Explore: true, Patrol: 60}
	h.SetOpts(actuator.DefaultOpts)
	for _, a := range []*Axis{&h.Pan, &h.Tilt} {
		a.Min, a.Max, a.TravelMin, a.TravelMax = -Unset, Unset, -Unset, Unset
	}
	return h
}

// SetOpts is the inverse of Opts, but leaves the owner's limits alone.
func (h *Head) SetOpts(o actuator.Opts) {
	h.MaxSpeed, h.MaxAcceleration = float64(o.MaxSpeed), float64(o.MaxAcceleration)
	h.Latency, h.Settle = counted(o.Latency, time.Millisecond), counted(o.Settle, time.Millisecond)
	h.Swapped, h.Pan.Axis, h.Tilt.Axis = o.Swapped, degrees.AxisOf(o.Pan), degrees.AxisOf(o.Tilt)
}

// Limits returns those that the head keeps to: the narrower of the owner's and of its
// travel, or with neither, one that is safe for any kit.
func (a Axis) Limits() (low, high float64) {
	if low = max(a.Min, a.TravelMin); low == -Unset {
		low = actuator.InDegrees(actuator.DefaultOpts.Pan.Min)
	}
	if high = min(a.Max, a.TravelMax); high == Unset {
		high = actuator.InDegrees(actuator.DefaultOpts.Pan.Max)
	}
	return low, high
}

// Between returns the axis with other limits of travel.
func (a Axis) Between(low, high float64) actuator.Axis {
	a.TravelMin, a.TravelMax = low, high
	return a.Actuator()
}

// Opts returns the section as options for actuator.New, on the real clock.
func (h Head) Opts() actuator.Opts {
	return actuator.Opts{
		Pan: h.Pan.Between(h.Pan.Limits()), Tilt: h.Tilt.Between(h.Tilt.Limits()), Swapped: h.Swapped,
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
		within(section+".min_deg", a.Min, -Unset, Unset), within(section+".max_deg", a.Max, -Unset, Unset),
		within(section+".travel_min_deg", a.TravelMin, -Unset, Unset), within(section+".travel_max_deg", a.TravelMax, -Unset, Unset), empty,
		within(section+".centre_deg", a.Centre, -180, 180), within(section+".gain", a.Gain, 0.1, 10),
		within(section+".backlash_deg", a.Backlash, 0, 10), within(section+".speed_deg_per_s", a.Speed, 1, 2000),
	)
}
