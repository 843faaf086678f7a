package replay

import (
	"context"
	"time"

	"example.org/saccade/internal/record"
)

// FrameRate is taken to be that of frames that came from files, and so have no times.
const FrameRate = 30

// clock is the time of the recorded run.
type clock struct {
	elapsed time.Duration
	frames  time.Duration // so far
	start   time.Time     // of the replay
}

func (c *clock) advance(f *record.Frame) time.Duration {
	if c.elapsed = c.frames * time.Second / FrameRate; f.Captured != nil {
		c.elapsed = *f.Captured
	}
	c.frames++
	return c.elapsed
}

// wait lets the replay's time catch up with the run's.
func (c *clock) wait(ctx context.Context) error {
	if c.start.IsZero() {
		c.start = time.Now().Add(-c.elapsed)
	}
	select {
	case <-time.After(time.Until(c.start.Add(c.elapsed))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
