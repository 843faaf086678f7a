package capture

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam"
)

// Source is an open camera, stream or recording. It is a camera.Source.
type Source struct {
	name      string
	frames    camera.Source
	frameRate atomic.Value // a float64, which a reconnection may change
}

// Open opens a source with the default Opts.
func Open(ctx context.Context, source string) (*Source, error) { return Opts{}.Open(ctx, source) }

// Open opens a camera by number or /dev path, a Raspberry Pi's camera module as
// "rpicam", an rtsp(s):// or http(s):// URL, a video, a folder of frames or a picture
// file. A live source must give a frame to count as open. ctx covers the opening only.
func (o Opts) Open(ctx context.Context, source string) (*Source, error) {
	return o.open(ctx, source, livePatience)
}

func (o Opts) open(ctx context.Context, source string, patience time.Duration) (*Source, error) {
	if err := cmp.Or(ctx.Err(), o.Check()); err != nil {
		return nil, err
	}
	s := &Source{name: source}
	var err error
	switch {
	case source == "":
		return nil, errors.New("no source is named; give a camera number, rpicam, a URL, a video or a folder of frames")
	case source == "rpicam":
		err = s.openLive(ctx, patience, func(ctx context.Context) (link, error) { return rpicam.Open(ctx, o.rpicam()) })
	case isURL(source):
		err = o.openURL(ctx, s, source, patience)
	case isDevice(source):
		err = s.openLive(ctx, patience, func(context.Context) (link, error) { return o.connectDevice(source) })
	default:
		frames, err := o.openRecording(ctx, source)
		if err != nil {
			return nil, err // it comes with a name
		}
		s.play(frames)
	}
	if err != nil {
		return nil, named(s.name, err)
	}
	return s, nil
}

// Name returns the source as it was given, but of a URL only the parts that are known to be harmless.
func (s *Source) Name() string { return s.name }

// FrameRate returns the frames a second that a video or camera declares, or else 30.
func (s *Source) FrameRate() float64 {
	if rate, _ := s.frameRate.Load().(float64); rate >= 0.01 && rate <= 1000 {
		return rate
	}
	return 30
}

// Live reports whether the source is a camera or stream, which drops the frames
// that Next is too late for.
func (s *Source) Live() bool {
	_, live := s.frames.(*camera.Latest)
	return live
}

// Next returns a live source's newest frame, or a recording's next one and at
// last io.EOF. After a *camera.BadFrameError the next call goes on. A live source
// never ends: while it is silent or being reconnected, Next returns once a second
// with an error that wraps camera.ErrStalled, and may be called again.
func (s *Source) Next(ctx context.Context) (camera.Frame, error) {
	frame, err := s.frames.Next(ctx)
	if errors.Is(err, camera.ErrStalled) {
		err = named(s.name, err)
	}
	return frame, err
}

// Recycle implements camera.Recycler.
func (s *Source) Recycle(f camera.Frame) { camera.Recycle(s.frames, f) }

// Close frees the source. It is prompt, and safe to repeat, from any goroutine.
func (s *Source) Close() error { return s.frames.Close() }
