package camera

import (
	"context"
	"errors"
	"image"
	"time"
)

// Source delivers frames to one goroutine.
type Source interface {
	// Next waits for a frame that it has not returned before. A live source
	// returns its newest frame and drops the older ones; a recording returns
	// every frame in turn and then io.EOF.
	// An error that wraps ErrStalled is not the end.
	Next(ctx context.Context) (Frame, error)
	// Close frees the device or file.
	Close() error
}

// NewSource makes a live source of a function that waits for a camera's next picture,
// which must not change afterwards. It numbers the frames, and stamps each as it arrives.
// If pictures queue up while nobody asks for them, wrap the source in NewLatest.
// Closing it leaves the camera open.
func NewSource(grab func(context.Context) (image.Image, error)) Source { return &grabber{grab: grab} }

type grabber struct {
	grab func(context.Context) (image.Image, error)
	seq  uint64
}

func (g *grabber) Next(ctx context.Context) (Frame, error) {
	img, err := g.grab(ctx)
	if err != nil {
		return Frame{}, err
	}
	arrived := time.Now()
	f := FromImage(img)
	f.Seq, f.Captured = g.seq, arrived
	g.seq++
	return f, nil
}

func (*grabber) Close() error { return nil }

// BadFrameError is what Next returns when one frame cannot be read but later
// ones may be, as with a damaged file in a folder of frames.
type BadFrameError struct {
	Seq uint64
	Err error
}

func (e *BadFrameError) Error() string { return e.Err.Error() }

func (e *BadFrameError) Unwrap() error { return e.Err }

func isBadFrame(err error) bool {
	_, bad := errors.AsType[*BadFrameError](err)
	return bad
}

// Turned returns a source whose frames are also given orientation o, as for a
// camera that is mounted on its side.
func Turned(s Source, o Orientation) Source { return turned{s, o} }

type turned struct {
	Source
	orientation Orientation
}

func (t turned) Next(ctx context.Context) (Frame, error) {
	f, err := t.Source.Next(ctx)
	f.Orientation = f.Orientation.Then(t.orientation)
	return f, err
}

func (t turned) Recycle(f Frame) { Recycle(t.Source, f) }

// Recycler is a Source that can fill a frame's memory again, which spares the garbage
// collector. A frame that is not given back is never touched.
type Recycler interface {
	// Recycle takes back a frame from Next, once. The caller must be the only one who ever had its planes.
	Recycle(Frame)
}

// Recycle gives a frame back to its source, if that is a Recycler. A source that wraps
// another is not one by accident, so it may keep the frames that it passes on.
func Recycle(s Source, f Frame) {
	if r, ok := s.(Recycler); ok {
		r.Recycle(f)
	}
}
