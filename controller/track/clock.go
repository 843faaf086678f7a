package track

import (
	"math"
	"time"

	"example.org/saccade/camera"
)

// UsualPeriod is taken to lie between frames that have no times, such as those of a folder.
const UsualPeriod = time.Second / 30

// Clock tells the time from frames. It counts them at their mean rate, since they are
// exposed evenly but may arrive in bursts, which would make nonsense of a velocity.
// The zero value is ready for use.
type Clock struct {
	Now    time.Duration // of the present frame, from the first
	Period time.Duration // between two frames
	// Span is the time for which the present frame stands. Frames that were dropped before
	// it count only up to UsualPeriod, so that a hiccup does not use up a time-out.
	Span time.Duration

	// Of the present frame.
	Seq      uint64
	Captured time.Time
	Time     time.Duration
	// Sums over the recent frames, whose ratio is the rate.
	Frames, Seconds float64
}

// Tick goes on to the next frame that the loop is given.
func (c *Clock) Tick(f *camera.Frame) {
	frames := time.Duration(1) // also for a source that does not number them
	if f.Seq > c.Seq {
		frames = time.Duration(f.Seq - c.Seq)
	}
	if c.Period == 0 {
		c.Period, frames = UsualPeriod, 0
	} else if elapsed, known := c.since(f); known {
		const keep, slowest, fastest = 15.0 / 16, 0.01, 1000
		c.Frames, c.Seconds = keep*c.Frames+float64(frames), keep*c.Seconds+elapsed.Seconds()
		// In hundredths, so that a steady camera has one period however its times are rounded.
		rate := math.Round(100*c.Frames/c.Seconds) / 100
		c.Period = time.Duration(float64(time.Second) / min(max(rate, slowest), fastest))
	}
	c.Now, c.Span = c.Now+frames*c.Period, max(c.Period, min(frames*c.Period, UsualPeriod))
	c.Seq, c.Captured, c.Time = f.Seq, f.Captured, f.Time
}

// since returns the time from the present frame to the next, if they tell it.
func (c *Clock) since(next *camera.Frame) (elapsed time.Duration, known bool) {
	if next.Captured.IsZero() {
		return next.Time - c.Time, next.Time > c.Time
	}
	return next.Captured.Sub(c.Captured), !c.Captured.IsZero() && !next.Captured.Before(c.Captured)
}

// Stall keeps a camera's silence out of its rate.
func (c *Clock) Stall() { c.Captured = time.Time{} }
