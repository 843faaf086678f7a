package camera

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"
)

// ErrStalled is what a live source returns while its frames are overdue.
var ErrStalled = errors.New("camera: no frame has arrived in time")

// closeWait is how long Close waits for a read in progress: long enough for a
// healthy camera's next frame, so that the device can be opened again at once.
const closeWait = 250 * time.Millisecond

// Latest is a live source. It reads another source flat out, so that no queue
// builds up there, and keeps only the newest frame.
type Latest struct {
	patience time.Duration
	arrived  time.Time // when the last frame that Next took arrived

	newest   chan Frame
	swap     sync.Mutex // held while newest is empty only because its frame is being replaced
	stop     context.CancelFunc
	stopped  <-chan struct{}
	ended    chan struct{} // closed once readErr and closeErr are set
	readErr  error
	closeErr error
}

// NewLatest starts reading src, and owns it from then on. Frames are numbered
// and stamped with the time as they arrive, and bad ones are dropped. src counts
// as stalled once it has given no frame for the length of patience; it need not
// honour its context.
func NewLatest(src Source, patience time.Duration) *Latest {
	ctx, stop := context.WithCancel(context.Background())
	l := &Latest{
		patience: patience,
		arrived:  time.Now(),
		newest:   make(chan Frame, 1),
		stop:     stop,
		stopped:  ctx.Done(),
		ended:    make(chan struct{}),
	}
	go func() {
		l.readErr = l.read(ctx, src)
		l.closeErr = src.Close() // here, where no read can be in progress
		close(l.ended)
	}()
	return l
}

func (l *Latest) read(ctx context.Context, src Source) (err error) {
	// A panic on this goroutine would end the process with its servos driven.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("camera: the source panicked: %v", cause)
		}
	}()
	for seq := uint64(0); ctx.Err() == nil; seq++ {
		f, err := src.Next(ctx)
		if _, bad := errors.AsType[*BadFrameError](err); bad {
			continue
		}
		if err != nil {
			return err
		}
		f.Seq, f.Captured = seq, time.Now()
		l.swap.Lock()
		select {
		case <-l.newest:
		default:
		}
		l.newest <- f
		l.swap.Unlock()
	}
	return ctx.Err()
}

// Next returns the newest frame that it has not returned before, waiting for
// one if need be. It returns ErrStalled while frames are overdue, the error that
// ended the source once there is one, and fs.ErrClosed after Close.
func (l *Latest) Next(ctx context.Context) (Frame, error) {
	for {
		f, err := l.wait(ctx)
		select {
		case <-l.stopped:
			return Frame{}, fs.ErrClosed
		default:
		}
		if err != nil {
			return Frame{}, err
		}
		l.arrived = f.Captured
		if time.Since(f.Captured) < l.patience { // else it is the last one before a stall
			return f, nil
		}
	}
}

func (l *Latest) wait(ctx context.Context) (Frame, error) {
	if err := ctx.Err(); err != nil {
		return Frame{}, err
	}
	overdue := time.NewTimer(time.Until(l.arrived.Add(l.patience)))
	defer overdue.Stop()
	select {
	case f := <-l.newest:
		return f, nil
	case <-ctx.Done():
		return Frame{}, ctx.Err()
	case <-l.stopped:
	case <-l.ended:
	case <-overdue.C:
	}
	// Several cases may have been ready. A frame comes first, then the source's own error.
	l.swap.Lock()
	defer l.swap.Unlock()
	select {
	case f := <-l.newest:
		return f, nil
	default:
	}
	select {
	case <-l.ended:
		return Frame{}, l.readErr
	default:
		return Frame{}, ErrStalled
	}
}

// Close stops the reading. It is prompt even if a read is stuck: the source is
// then closed when that read returns. It is safe to repeat, from any goroutine.
func (l *Latest) Close() error {
	l.stop()
	select {
	case <-l.ended:
		return l.closeErr
	case <-time.After(closeWait):
		return nil
	}
}
