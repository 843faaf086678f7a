package capture

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/opencv"
)

const (
	// fileTimeout is generous because a disk may have to wake up.
	fileTimeout = 30 * time.Second
	// maxBadFrames is how many reads in a row must fail before a video counts as
	// over: OpenCV fails alike at a damaged frame and at the end. Encoders
	// commonly put a key frame, where decoding recovers, every 250 frames.
	maxBadFrames = 300
)

// video plays a video file.
type video struct {
	*opencv.Capture
	path        string
	orientation camera.Orientation
	cutOff      bool

	seq   uint64
	ahead camera.Frame // the next good frame, which bad ones may precede
	over  bool
}

func (o Opts) openVideo(path string) (*video, error) {
	v := &video{path: path}
	if err := v.open(o.Grey); err != nil {
		return nil, named(path, err)
	}
	return v, nil
}

func (v *video) open(grey bool) error {
	file, size, err := openFile(v.path)
	if err != nil {
		return err
	}
	defer file.Close()
	v.cutOff = endsEarly(&fields{from: file, size: size})
	unplayable := errors.New("not a video, or a damaged one; export it again, as MP4 for instance")
	if v.cutOff {
		unplayable = fmt.Errorf("the video %w", errCutOff)
	}

	absolute, err := filepath.Abs(v.path) // FFmpeg takes "take:1.mp4" for a URL
	if err != nil {
		return explain(err)
	}
	if v.Capture, err = opencv.OpenVideo(absolute, fileTimeout); err != nil {
		return unplayable
	}
	v.orientation, v.Grey = orientationOf(v.Capture), grey
	if err = checkSize(v.Size().X, v.Size().Y); err == nil {
		if v.readAhead(); !v.over {
			return nil
		}
		err = unplayable
	}
	return errors.Join(err, v.Close())
}

func orientationOf(c *opencv.Capture) camera.Orientation {
	return map[int]camera.Orientation{90: camera.Rotate90, 180: camera.Rotate180, 270: camera.Rotate270}[c.Rotation()]
}

func (v *video) readAhead() {
	for bad := range uint64(maxBadFrames) {
		if pixels, ok := v.Read(); ok {
			v.ahead = toFrame(pixels, transparency{}, v.orientation)
			v.ahead.Seq = v.seq + bad
			return
		}
	}
	v.over = true
}

func (v *video) next() (camera.Frame, error) {
	if !v.over && v.ahead.Seq < v.seq {
		v.readAhead()
	}
	switch {
	case v.over && v.cutOff:
		return camera.Frame{}, fmt.Errorf("%s: after frame %d the video %w", v.path, v.seq-1, errCutOff)
	case v.over:
		return camera.Frame{}, io.EOF
	}
	seq := v.seq
	v.seq++
	if seq < v.ahead.Seq {
		err := fmt.Errorf("%s: frame %d is damaged; copy or export the video again", v.path, seq)
		return camera.Frame{}, &camera.BadFrameError{Seq: seq, Err: err}
	}
	return v.ahead, nil
}
