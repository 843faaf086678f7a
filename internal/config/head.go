package config

import (
	"cmp"
	"fmt"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
)

// Head is the [head] section: travel and timing, whatever the driver.
type Head struct {
	Speed  float64 `toml:"speed_deg_per_s"`
	Delay  float64 `toml:"delay_ms"`
	Settle float64 `toml:"settle_ms"`
	Pan    Travel  `toml:"pan"`
	Tilt   Travel  `toml:"tilt"`
}

// Travel is the limits of one axis in degrees.
type Travel struct {
	Min float64 `toml:"min_deg"`
	Max float64 `toml:"max_deg"`
}

func defaultHead() Head {
	opts := actuator.DefaultOpts
	return Head{
		Speed:  float64(opts.Speed / actuator.DegreePerSecond),
		Delay:  counted(opts.Delay, time.Millisecond),
		Settle: counted(opts.Settle, time.Millisecond),
		Pan:    travelOf(opts.Pan),
		Tilt:   travelOf(opts.Tilt),
	}
}

// Opts returns the section as options for actuator.New, on the real clock.
func (h Head) Opts() actuator.Opts {
	return actuator.Opts{
		Pan:    h.Pan.limits(),
		Tilt:   h.Tilt.limits(),
		Speed:  actuator.Speed(h.Speed) * actuator.DegreePerSecond,
		Delay:  scaled(h.Delay, time.Millisecond),
		Settle: scaled(h.Settle, time.Millisecond),
	}
}

func (h Head) check() error {
	return cmp.Or(
		within("head.speed_deg_per_s", h.Speed, 1, 2000),
		within("head.delay_ms", h.Delay, 0, 2000),
		within("head.settle_ms", h.Settle, 0, 2000),
		h.Pan.check("head.pan"),
		h.Tilt.check("head.tilt"),
	)
}

func travelOf(r actuator.Range) Travel {
	return Travel{Min: counted(r.Min, physic.Degree), Max: counted(r.Max, physic.Degree)}
}

func (t Travel) limits() actuator.Range {
	return actuator.Range{Min: scaled(t.Min, physic.Degree), Max: scaled(t.Max, physic.Degree)}
}

func (t Travel) check(section string) error {
	if t.Min > t.Max {
		return fmt.Errorf("%s.min_deg = %v must not be above max_deg = %v", section, t.Min, t.Max)
	}
	return cmp.Or(within(section+".min_deg", t.Min, -180, 180), within(section+".max_deg", t.Max, -180, 180))
}
