package capture

import (
	"context"
	"errors"
	"strings"

	"example.org/saccade/camera"
)

// Source is an open camera, stream or recording. It is a camera.Source.
type Source struct {
	name   string
	frames camera.Source
}

// Open opens a camera by number or /dev path, an rtsp:// or http(s):// stream, a
// video, a folder of frames or a single picture. ctx covers the opening only.
func Open(ctx context.Context, source string) (*Source, error) {
	return open(ctx, source, liveDeadlines)
}

func open(ctx context.Context, source string, d deadlines) (*Source, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := &Source{name: source}
	var err error
	switch {
	case source == "":
		return nil, errors.New("no source is named; give a camera number, a URL, a video or a folder of frames")
	case source == "rpicam":
		err = errors.New("the Raspberry Pi camera module is not supported; use a USB camera or a stream")
	case strings.Contains(source, "://"):
		s.name = withoutPasswords(source)
		s.frames, err = openStream(ctx, source, d)
	case isDevice(source):
		s.frames, err = openDevice(ctx, source, d)
	default:
		// Errors here come with a name, which in a folder is that of one file.
		if s.frames, err = openRecording(source); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, named(s.name, err)
	}
	return s, nil
}

// Name returns the source as it was given, less any password.
func (s *Source) Name() string { return s.name }

// FrameRate returns a video's frames a second, or else 30.
func (s *Source) FrameRate() float64 {
	if r, ok := s.frames.(*recording); ok && r.frameRate >= 0.01 && r.frameRate <= 1000 {
		return r.frameRate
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
// has no proper end, so it never returns io.EOF; when it falls silent the error
// wraps camera.ErrStalled.
func (s *Source) Next(ctx context.Context) (camera.Frame, error) {
	frame, err := s.frames.Next(ctx)
	switch {
	case errors.Is(err, camera.ErrStalled):
		err = named(s.name, &fault{"no frames are arriving; check the camera and its cable or network", err})
	case errors.Is(err, errLost):
		err = named(s.name, err)
	}
	return frame, err
}

// Close frees the source. It is prompt, and safe to repeat, from any goroutine.
func (s *Source) Close() error { return s.frames.Close() }
