package camera

import "context"

// Source delivers frames to one goroutine.
type Source interface {
	// Next waits for a frame that it has not returned before. A live source
	// returns its newest frame and drops the older ones; a recording returns
	// every frame in turn and then io.EOF.
	Next(ctx context.Context) (Frame, error)
	// Close frees the device or file.
	Close() error
}

// BadFrameError is what Next returns when one frame cannot be read but later
// ones may be, as with a damaged file in a folder of frames.
type BadFrameError struct {
	Seq uint64
	Err error
}

func (e *BadFrameError) Error() string { return e.Err.Error() }

func (e *BadFrameError) Unwrap() error { return e.Err }
