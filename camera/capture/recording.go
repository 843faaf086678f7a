package capture

import (
	"context"
	"io/fs"
	"os"
	"sync"

	"example.org/saccade/camera"
)

// openRecording's errors have a name.
func (o Opts) openRecording(ctx context.Context, path string) (camera.Source, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return o.openFolder(path)
	}
	return o.openMedia(ctx, path)
}

// openMedia opens a video or a picture file.
func (o Opts) openMedia(ctx context.Context, path string) (frames camera.Source, err error) {
	switch KindOf(path) {
	case Video:
		frames, err = o.openVideo(ctx, path, path)
	case Pages:
		frames, err = o.openPages(path)
	case Picture:
		frames, err = o.openStill(path)
	}
	if err != nil {
		return nil, named(path, err)
	}
	return frames, nil
}

// play makes s a recording.
func (s *Source) play(frames camera.Source) {
	s.frames = &recording{frames: frames}
	if v, ok := frames.(*video); ok {
		s.frameRate.Store(v.FrameRate())
	}
}

// recording makes a source of frames from files safe to close at any time.
type recording struct {
	mu     sync.Mutex
	frames camera.Source // nil once closed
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
	return r.frames.Next(ctx)
}

func (r *recording) Recycle(f camera.Frame) {
	r.mu.Lock()
	defer r.mu.Unlock()
	camera.Recycle(r.frames, f)
}

func (r *recording) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frames != nil {
		err, r.frames = r.frames.Close(), nil
	}
	return err
}
