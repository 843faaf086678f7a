package capture

import (
	"context"
	"errors"
	"io"
	"slices"

	"example.org/saccade/camera"
)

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
