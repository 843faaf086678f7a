package capture

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/opencv"
)

// deadlines bound the waits for a live source.
type deadlines struct {
	open  time.Duration
	frame time.Duration
}

// A stream may take several seconds to reach its first key frame, and a USB
// camera to set its exposure.
var liveDeadlines = deadlines{open: 10 * time.Second, frame: 5 * time.Second}

var errLost = errors.New("the camera or stream has gone away; check its cable or network, and start again")

// openLive starts the source that connect opens. connect cannot be interrupted,
// so when it is late it is left to finish and clear up on its own.
func openLive(ctx context.Context, d deadlines, connect func() (*opencv.Capture, error)) (camera.Source, error) {
	silent := &fault{fmt.Sprintf("no picture within %v; check the camera and its cable or network", d.open), camera.ErrStalled}
	ctx, cancel := context.WithTimeoutCause(ctx, d.open, silent)
	defer cancel()

	type result struct {
		capture *opencv.Capture
		err     error
	}
	opened := make(chan result)
	go func() {
		capture, err := connect()
		select {
		case opened <- result{capture, err}:
		case <-ctx.Done():
			if err == nil {
				_ = capture.Close() // nobody is left to tell
			}
		}
	}()
	select {
	case r := <-opened:
		if r.err != nil {
			return nil, r.err
		}
		return camera.NewLatest(&feed{Capture: r.capture, orientation: orientationOf(r.capture)}, d.frame), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// feed gives a live source's frames in the order in which they were queued.
type feed struct {
	*opencv.Capture
	orientation camera.Orientation
}

// Next tries again after a failed read, which a signal or a damaged frame can
// cause. On a source that has gone away, all the tries take under a second.
func (f *feed) Next(ctx context.Context) (camera.Frame, error) {
	for range maxBadFrames {
		if pixels, ok := f.Read(); ok {
			return toFrame(pixels, transparency{}, f.orientation), nil
		}
		select {
		case <-ctx.Done():
			return camera.Frame{}, ctx.Err()
		case <-time.After(time.Millisecond):
		}
	}
	return camera.Frame{}, errLost
}
