package camera

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

const (
	// The pause before an attempt to reconnect doubles from firstPause to longestPause.
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
	// explainWait lets a source that has run out of time say why, in its own words.
	explainWait = 250 * time.Millisecond

	checkCamera = "check the camera and its cable or network"
)

// Connect opens a camera or stream, whose frames come in the order in which they
// were queued. ctx covers the opening only. Both it and the source's Next should
// return context.Cause(ctx) once ctx ends; if they cannot, they must still return
// in the end, because there is never more than one connection at a time.
type Connect func(ctx context.Context) (Source, error)

// OpenLive connects and waits for the first frame; a failure up to there is an
// error. From then on it connects again, for ever, whenever the source fails or
// is silent for the length of patience. ctx covers the opening only.
func OpenLive(ctx context.Context, connect Connect, patience time.Duration) (*Latest, error) {
	silent := fmt.Errorf("no picture within %v; %s", patience, checkCamera)
	ctx, cancel := context.WithTimeoutCause(ctx, patience+explainWait, silent)
	defer cancel()
	l := NewLatest(&reconnecting{connect: connect, patience: patience, silent: silent}, patience)
	if err := l.awaitFirst(ctx); err != nil {
		_ = l.Close() // err says more
		return nil, err
	}
	return l, nil
}

// awaitFirst waits for a frame, which it leaves for Next, or for a failure.
func (l *Latest) awaitFirst(ctx context.Context) error {
	select {
	case <-l.changed:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unseen {
		return nil
	}
	return cmp.Or(l.lost, l.readErr)
}

// lostError tells Latest that a connection has failed and another will be tried.
type lostError struct{ error }

// reconnecting is a source that outlasts its connections. Each call of Next gives
// a frame, a *BadFrameError or a lostError.
type reconnecting struct {
	connect  Connect
	patience time.Duration
	silent   error

	source    Source // nil between connections
	failed    bool
	pause     time.Duration
	began     time.Time // the present attempt
	lastFrame time.Time // or began, before there is one
}

func (r *reconnecting) Next(ctx context.Context) (Frame, error) {
	// Closing can be slow, so it is left until the failure has been reported.
	if r.failed {
		_ = r.Close() // it has failed already
		if err := r.backOff(ctx); err != nil {
			return Frame{}, err
		}
	}
	if r.source == nil {
		r.began = time.Now()
		r.lastFrame = r.began
	}
	ctx, cancel := context.WithDeadlineCause(ctx, r.lastFrame.Add(r.patience), r.silent)
	defer cancel()
	f, err := r.read(ctx)
	if r.failed = err != nil && !isBadFrame(err); r.failed {
		return Frame{}, lostError{err}
	}
	if err == nil {
		r.lastFrame = time.Now()
	}
	return f, err
}

func (r *reconnecting) read(ctx context.Context) (Frame, error) {
	if r.source == nil {
		source, err := r.connect(ctx)
		if err != nil {
			return Frame{}, err
		}
		r.source = source
	}
	if err := context.Cause(ctx); err != nil {
		return Frame{}, err
	}
	return r.source.Next(ctx)
}

func (r *reconnecting) backOff(ctx context.Context) error {
	// One frame is no recovery: a failing camera may manage that much every time.
	if r.lastFrame.Sub(r.began) > longestPause {
		r.pause = 0
	}
	r.pause = min(max(2*r.pause, firstPause), longestPause)
	select {
	case <-time.After(r.pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *reconnecting) Recycle(f Frame) { Recycle(r.source, f) }

func (r *reconnecting) Close() (err error) {
	if r.source != nil {
		err, r.source = r.source.Close(), nil
	}
	return err
}
