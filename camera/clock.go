package camera

import "time"

const (
	// A stream's clock may be slow by one part in maxDrift, as is one that calls 29.97 frames a second 30.
	maxDrift = 400
	// A frame is on time if it took no more than this longer than the quickest.
	onTime = 50 * time.Millisecond
	// A delay that lasts this long is no hiccup: the route is longer now, or the clock is wrong.
	lastingDelay = 2 * time.Second
	// Two lasting delays within this time show a wrong clock, which is then ignored for as long.
	distrustFor = time.Minute
)

// streamClock turns a stream's own times into this machine's. It takes the frame that
// came quickest to have had no delay, so that a frame which the network or the decoder
// held up still has the time at which it would have come.
type streamClock struct {
	origin   time.Time     // when the stream's clock read zero
	last     time.Duration // what it read at the last frame
	stamped  time.Time     // what that frame was given
	punctual time.Time     // when a frame last came on time
	slipped  time.Time     // when a lasting delay last moved the origin
	trusted  time.Time     // from when on the clock is believed
}

func (c *streamClock) captured(t time.Duration, arrived time.Time) time.Time {
	c.origin = c.origin.Add((t - c.last) / maxDrift)
	delay := arrived.Sub(c.origin.Add(t))
	switch {
	case c.stamped.IsZero() || t <= c.last || delay < 0: // it is new, stuck or reset, or this is the quickest frame yet
		delay = 0
	case delay > onTime && arrived.Sub(c.punctual) > lastingDelay:
		if arrived.Sub(c.slipped) < distrustFor {
			c.trusted = arrived.Add(distrustFor)
		}
		c.slipped, delay = arrived, 0
	}
	if delay <= onTime {
		c.punctual = arrived
	}
	captured := arrived.Add(-delay)
	c.origin, c.last = captured.Add(-t), t
	if arrived.Before(c.trusted) || !captured.After(c.stamped) {
		captured = arrived
	}
	c.stamped = captured
	return captured
}
