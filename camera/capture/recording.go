package capture

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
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
		frame, err := o.ReadPicture(path)
		if err != nil {
			return nil, err // it comes with a name
		}
		return &still{frame: frame}, nil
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

// folder plays picture files as frames, with every page of each.
type folder struct {
	opts    Opts
	paths   []string      // yet to be played to their end
	current camera.Source // or nil between files
	seq     uint64
}

func (o Opts) openFolder(dir string) (camera.Source, error) {
	paths, err := List(dir)
	if err != nil {
		return nil, err
	}
	if paths = slices.DeleteFunc(paths, IsVideo); len(paths) == 0 {
		return nil, named(dir, errors.New("the folder holds no frames; name a video, or a folder of "+PictureFormats+" files"))
	}
	return &folder{opts: o, paths: paths}, nil
}

func (f *folder) Next(ctx context.Context) (camera.Frame, error) {
	for len(f.paths) > 0 {
		frame, err := f.read(ctx)
		if err != nil && ctx.Err() != nil {
			return camera.Frame{}, ctx.Err()
		}
		if _, goesOn := errors.AsType[*camera.BadFrameError](err); err != nil && !goesOn {
			_ = f.Close() // it was only read
			f.paths = f.paths[1:]
		}
		if errors.Is(err, io.EOF) {
			continue
		}
		frame.Seq = f.seq
		f.seq++
		if err != nil {
			return camera.Frame{}, &camera.BadFrameError{Seq: frame.Seq, Err: err}
		}
		return frame, nil
	}
	return camera.Frame{}, io.EOF
}

func (f *folder) read(ctx context.Context) (_ camera.Frame, err error) {
	if f.current == nil {
		if f.current, err = f.opts.openMedia(ctx, f.paths[0]); err != nil {
			return camera.Frame{}, err
		}
	}
	return f.current.Next(ctx)
}

func (f *folder) Close() (err error) {
	if f.current != nil {
		err, f.current = f.current.Close(), nil
	}
	return err
}
