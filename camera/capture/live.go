package capture

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"example.org/saccade/camera"
)

// livePatience is how long a live source may be silent before it is given up on.
// An H.264 stream gives nothing before a key frame, which some cameras send every ten seconds.
const livePatience = 15 * time.Second

// link is one connection to a camera or stream.
type link interface {
	camera.Source
	FrameRate() float64 // 0 if it is not known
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

// maxBadFrames in a row are no accident, and the cause is told.
const maxBadFrames = 30

// pictureDecoder decodes a camera's frames that are each a picture file, with its own size and format.
type pictureDecoder struct {
	grey bool
	bad  int // frames in a row
}

// decode may write to file. A damaged frame is a *camera.BadFrameError.
func (d *pictureDecoder) decode(file []byte) (camera.Frame, error) {
	if bytes.HasPrefix(file, []byte(jpegMagic)) {
		// Some cameras pad their frames, or leave out the end marker. The decoder tells if more is missing.
		file = append(bytes.TrimRight(file, "\x00"), 0xff, markerEnd)
	}
	pixels, h, err := readFirstPage(inMemory(file), d.grey)
	if err == nil {
		d.bad = 0
		return toFrame(pixels, h.transparency, h.orientation), nil
	}
	d.bad++
	if d.bad < maxBadFrames {
		return camera.Frame{}, &camera.BadFrameError{Err: err}
	}
	cause, _, _ := strings.Cut(err.Error(), ";") // the remedy is for a file
	return camera.Frame{}, fmt.Errorf("no frame can be read (%s); check the cable or network, and lower the camera's resolution", cause)
}
