// Package playback slows recorded frames down to the speed at which they were taken,
// so that a person can watch them.
package playback

import (
	"context"
	"sync/atomic"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
)

// longestGap shortens the gaps in a recording.
const longestGap = time.Second

// Player is a camera.Source. Send and Hold are safe from any goroutine.
type Player struct {
	camera.Source
	// Period parts frames that have no times.
	Period time.Duration

	paused   atomic.Bool
	captured time.Time     // of the last frame
	shown    time.Duration // its Time
	due      time.Time
}

// Next returns the source's next frame when it is due.
func (p *Player) Next(ctx context.Context) (camera.Frame, error) {
	frame, err := p.Source.Next(ctx)
	if err != nil {
		return frame, err
	}
	gap := p.Period
	switch {
	case !frame.Captured.IsZero():
		gap = min(frame.Captured.Sub(p.captured), longestGap)
	case frame.Time > p.shown:
		gap = min(frame.Time-p.shown, max(longestGap, p.Period))
	}
	p.captured, p.shown = frame.Captured, frame.Time
	// After a pause or a slow frame it goes on from there, rather than catch up.
	for p.due = p.due.Add(gap); ; p.due = time.Now().Add(50 * time.Millisecond) {
		wait := time.Until(p.due)
		if wait < 0 {
			p.due = time.Now()
		}
		select {
		case <-ctx.Done():
			return camera.Frame{}, ctx.Err()
		case <-time.After(wait):
		}
		if !p.paused.Load() {
			return frame, nil
		}
	}
}

// Send holds the frames back after Pause, and lets them go after any other command.
func (p *Player) Send(c controller.Command) error {
	p.paused.Store(c.Kind == controller.Pause)
	return nil
}

// Hold returns Paused or "".
func (p *Player) Hold() controller.State {
	if p.paused.Load() {
		return controller.Paused
	}
	return ""
}
