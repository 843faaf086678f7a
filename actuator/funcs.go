package actuator

import (
	"cmp"
	"time"
)

// DriverFuncs makes a Driver of two functions, for motors that report nothing back.
// Like a Driver's methods, they are called one at a time, from any goroutine.
type DriverFuncs struct {
	// Move sends the two motors towards angles in degrees from their middles, and does
	// not wait for them. Off stops driving them until the next Move.
	Move func(first, second float64) error
	Off  func() error
	// Reach is the most degrees, either way, that Move is given. Zero means 90.
	Reach float64
	// Interval is the least time between two Moves. Zero means 20 ms, a servo's period.
	Interval time.Duration
}

// Traits implements Driver.
func (d DriverFuncs) Traits() Traits {
	most := Angle(cmp.Or(d.Reach, 90))
	return Traits{Reach: [2]Range{{-most, most}, {-most, most}}, Interval: cmp.Or(d.Interval, 20*time.Millisecond)}
}

// Set implements Driver.
func (d DriverFuncs) Set(a Angles) error {
	reach := d.Traits().Reach[0]
	return d.Move(InDegrees(reach.Clamp(a[0])), InDegrees(reach.Clamp(a[1])))
}

// Check implements Driver. There is nothing to ask.
func (DriverFuncs) Check() error { return nil }

// Release implements Driver.
func (d DriverFuncs) Release() error { return d.Off() }
