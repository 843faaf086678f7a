package capture

import (
	"errors"
	"io"
	"slices"

	"example.org/saccade/camera"
)

// folder plays picture files as frames.
type folder struct {
	opts  Opts
	paths []string
	seq   uint64
}

func (o Opts) openFolder(dir string) (*folder, error) {
	paths, err := List(dir)
	if err != nil {
		return nil, err
	}
	if paths = slices.DeleteFunc(paths, IsVideo); len(paths) == 0 {
		return nil, named(dir, errors.New("the folder holds no frames; name a video, or a folder of PNG, JPEG, BMP, WebP or TIFF files"))
	}
	return &folder{opts: o, paths: paths}, nil
}

func (f *folder) next() (camera.Frame, error) {
	seq := f.seq
	if seq == uint64(len(f.paths)) {
		return camera.Frame{}, io.EOF
	}
	f.seq++
	frame, err := f.opts.ReadPicture(f.paths[seq])
	if err != nil {
		return camera.Frame{}, &camera.BadFrameError{Seq: seq, Err: err}
	}
	frame.Seq = seq
	return frame, nil
}

func (f *folder) Close() error { return nil }

// still plays one picture. It is read on opening, so that a bad one fails there.
type still struct {
	frame  camera.Frame
	played bool
}

func (o Opts) openStill(path string) (*still, error) {
	frame, err := o.ReadPicture(path)
	return &still{frame: frame}, err
}

func (s *still) next() (camera.Frame, error) {
	if s.played {
		return camera.Frame{}, io.EOF
	}
	s.played = true
	return s.frame, nil
}

func (s *still) Close() error { return nil }
