package actuator

import (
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
