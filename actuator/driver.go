package actuator

import (
	"cmp"
	"errors"
	"time"

	"periph.io/x/conn/v3/physic"
)

// ErrOutOfReach is wrapped by the error of a Set that the device has refused as
// beyond its travel. The device stays where it was.
var ErrOutOfReach = errors.New("the head cannot turn that far")

// Angles are those of a device's two motors, in its own nominal degrees from
// their middles. Opts says which is pan, which way it turns and how far really.
type Angles [2]physic.Angle

// Traits is what a Head must know of its driver.
type Traits struct {
	// Reach is the range of each motor that Set can ask for.
	Reach [2]Range
	// Interval is the least time between two Sets that the device can use.
	Interval time.Duration
}

// Driver is the hardware of a head. A Head makes one call at a time. Each call
// retries a brief fault by itself, and returns within half a second, but for the
// pauses that a device asks for, and a Release that waits to see it stand still.
type Driver interface {
	Traits() Traits
	// Set sends both motors towards the angles, clamped to their reach, without
	// waiting for them. It sets a device that has reset up again.
	Set(Angles) error
	// Check reports whether the device still holds the last Set. It changes nothing.
	Check() error
	// Release stops driving the motors, even if it was another process that set
	// them. A later Set drives them again.
	Release() error
}

// Clock is the time that a Head, and the rest of its rig, run on. Tests and simulators replace it.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f once d has passed, and never before it returns.
	AfterFunc(d time.Duration, f func())
	Sleep(d time.Duration)
}

// RealTime is the Clock of a real rig.
type RealTime struct{}

// Now implements Clock.
func (RealTime) Now() time.Time { return time.Now() }

// AfterFunc implements Clock.
func (RealTime) AfterFunc(d time.Duration, f func()) { time.AfterFunc(d, f) }

// Sleep implements Clock.
func (RealTime) Sleep(d time.Duration) { time.Sleep(d) }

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
