package viscatest

import (
	"math"
	"time"
)

// mount is the mechanics: each axis turns at a steady speed until it arrives.
// Angles are in degrees.
type mount struct {
	from, to [2]float64
	speed    [2]float64 // a second
	since    time.Time
}

func (m mount) at(now time.Time) [2]float64 {
	var at [2]float64
	for axis, from := range m.from {
		most := m.speed[axis] * now.Sub(m.since).Seconds()
		if at[axis] = m.to[axis]; math.Abs(m.to[axis]-from) > most {
			at[axis] = from + math.Copysign(most, m.to[axis]-from)
		}
	}
	return at
}

func (m mount) moving(now time.Time) bool { return m.at(now) != m.to }

func (m *mount) start(to, speed [2]float64, now time.Time) {
	*m = mount{from: m.at(now), to: to, speed: speed, since: now}
}

func (m *mount) halt(now time.Time) { m.start(m.at(now), [2]float64{}, now) }
