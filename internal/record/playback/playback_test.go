package playback

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
)

// stamps is a source of empty frames with capture times.
type stamps []time.Time

func (s *stamps) Next(context.Context) (f camera.Frame, _ error) {
	f.Captured, *s = (*s)[0], (*s)[1:]
	return f, nil
}

func (*stamps) Close() error { return nil }

// The clock is synctest's, so the times are exact.
func TestFramesComeAsTheyWereTakenUnlessPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		at := time.Unix(100, 0).Add
		p := &Player{Source: &stamps{at(0), at(40 * ms), at(time.Hour), {}, {}, {}}, Period: 25 * ms}
		next := func(want time.Duration) {
			t.Helper()
			start := time.Now()
			if _, err := p.Next(t.Context()); err != nil || time.Since(start) != want {
				t.Errorf("a frame took %v, want %v; %v", time.Since(start), want, err)
			}
		}
		next(0)
		time.Sleep(10 * ms) // the loop's work
		next(30 * ms)
		next(longestGap)
		next(25 * ms)

		_ = p.Send(controller.Command{Kind: controller.Pause})
		time.AfterFunc(time.Minute, func() { _ = p.Send(controller.Command{Kind: controller.Resume}) })
		next(time.Minute + 25*ms)
		next(25 * ms)
	})
}
