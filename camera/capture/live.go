package capture

import (
	"context"
	"errors"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/opencv"
)

// livePatience is how long a live source may be silent before it is given up on.
// FFmpeg opens an H.264 stream only after a key frame and some seven more, which
// at one frame a second is most of this.
const livePatience = 15 * time.Second

var errLost = errors.New("the camera or stream has gone away; check its cable or network")

// link is one connection to a camera or stream.
type link interface {
	camera.Source
	FrameRate() float64
}

func (s *Source) openLive(ctx context.Context, patience time.Duration, connect func(context.Context) (link, error)) (err error) {
	s.frames, err = camera.OpenLive(ctx, func(ctx context.Context) (camera.Source, error) {
		l, err := connect(ctx)
		if err != nil {
			return nil, err
		}
		s.frameRate.Store(l.FrameRate())
		return l, nil
	}, patience)
	return err
}

// feed gives OpenCV's frames in the order in which they were queued.
type feed struct {
	*opencv.Capture
	orientation camera.Orientation
	frameRate   float64 // 0 for a stream, whose rate is not measured
}

func (f *feed) FrameRate() float64 { return f.frameRate }

// Next tries again after a failed read, which a signal or a damaged frame can
// cause. On a source that has gone away, all the tries take under a second.
func (f *feed) Next(ctx context.Context) (camera.Frame, error) {
	for range maxBadFrames {
		pixels, ok := f.Read()
		if ctx.Err() != nil { // after a time-out FFmpeg gives up frames that it had held back
			return camera.Frame{}, context.Cause(ctx)
		}
		if ok {
			return toFrame(pixels, transparency{}, f.orientation), nil
		}
		time.Sleep(time.Millisecond)
	}
	return camera.Frame{}, errLost
}
