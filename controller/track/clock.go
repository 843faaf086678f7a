package track

import (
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
	Seq        uint64
	Captured   time.Time
	StreamTime time.Duration // its Frame.Time
	// Frames is how many recent ones the period has been measured over, and Drift by how much they have taken longer.
	Frames int64
	Drift  time.Duration
	Jumped bool // the last frame was far off its time
}

// Tick goes on to the next frame that the loop is given.
func (c *Clock) Tick(f *camera.Frame) {
	frames := int64(1) // also for a source that does not number them
	if f.Seq > c.Seq {
		frames = int64(f.Seq - c.Seq)
	}
	if c.Period == 0 {
		c.Period, frames = UsualPeriod, 0
	} else if elapsed, known := c.since(f); known {
		c.measure(frames, elapsed)
	}
	passed := time.Duration(frames) * c.Period
	c.Now, c.Span = c.Now+passed, max(c.Period, min(passed, UsualPeriod))
	c.Seq, c.Captured, c.StreamTime = f.Seq, f.Captured, f.Time
}

// measure corrects the period, but only once the frames have strayed from it by more than jitter explains.
func (c *Clock) measure(frames int64, elapsed time.Duration) {
	const jitter, jump, shortest, history = 50 * time.Millisecond, 250 * time.Millisecond, time.Millisecond, 16
	late, again := elapsed-time.Duration(frames)*c.Period, c.Jumped
	c.Jumped = late.Abs() > jump
	if c.Jumped && !again { // a hiccup says nothing of the rate
		return
	}
	c.Frames, c.Drift = c.Frames+frames, c.Drift+late
	if c.Drift.Abs() > jitter {
		c.Period = max(c.Period+c.Drift/time.Duration(max(c.Frames, 1)), shortest)
		c.Frames, c.Drift = min(c.Frames, history), 0
	}
}

// since returns the time from the present frame to the next, if they tell it.
func (c *Clock) since(next *camera.Frame) (elapsed time.Duration, known bool) {
	if next.Captured.IsZero() {
		return next.Time - c.StreamTime, next.Time > c.StreamTime
	}
	return next.Captured.Sub(c.Captured), !c.Captured.IsZero() && !next.Captured.Before(c.Captured)
}
