package capture

import (
	"context"
	"io"
	"io/fs"
	"os"
	"sync"

	"example.org/saccade/camera"
)

func (o Opts) openRecording(path string) (*recording, error) {
	info, err := os.Stat(path)
	var frames reader
	switch {
	case err != nil:
		err = named(path, explain(err))
	case info.IsDir():
		frames, err = o.openFolder(path)
	case IsVideo(path):
		frames, err = o.openVideo(path)
	default:
		frames, err = o.openStill(path)
	}
	if err != nil {
		return nil, err
	}
	r := &recording{frames: frames}
	if v, ok := frames.(*video); ok {
		r.frameRate = v.FrameRate()
	}
	return r, nil
}

// reader gives the frames of a recording in turn, and then io.EOF.
type reader interface {
	next() (camera.Frame, error)
	io.Closer
}

// recording makes a reader honour a context and safe to close at any time.
type recording struct {
	mu        sync.Mutex
	frames    reader // nil once closed
	frameRate float64
}

func (r *recording) Next(ctx context.Context) (camera.Frame, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frames == nil {
		return camera.Frame{}, fs.ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return camera.Frame{}, err
	}
	return r.frames.next()
}

func (r *recording) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frames != nil {
		err, r.frames = r.frames.Close(), nil
	}
	return err
}
