package camera

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"
)

// ErrStalled is wrapped by the error that a live source returns while its frames
// are overdue or it is being reconnected. Next may be called again.
var ErrStalled = errors.New("no frames are arriving")

const (
	// closeWait is how long Close waits for a read in progress: long enough for a
	// healthy camera's next frame, so that the device can be opened again at once.
	closeWait = 250 * time.Millisecond
	// A frame is overdue after overdueGaps of the source's own intervals, but no
	// sooner than minOverdue, which rides out a hiccup of the network.
	overdueGaps = 3
	minOverdue  = 1500 * time.Millisecond
	// stallRepeat paces the reports of a stall, so that no caller spins.
	stallRepeat = time.Second
)

// Latest is a live source. It reads another source flat out, so that no queue
// builds up there, and keeps only the newest frame.
type Latest struct {
	patience time.Duration
	reported time.Time // when Next last told of a stall

	mu      sync.Mutex
	newest  Frame
	unseen  bool
	arrived time.Time     // of the newest frame, or else the start
	gap     time.Duration // the longest of the recent intervals between frames
	lost    error         // why there is no connection, while there is none
	readErr error         // what ended the source for good

	spent    chan Frame    // on their way back to the source
	changed  chan struct{} // holds a token once anything under mu has changed
	stop     context.CancelFunc
	stopped  <-chan struct{}
	closed   chan struct{} // closed once closeErr is set
	closeErr error
}

// NewLatest starts reading src, and owns it from then on. Frames are numbered
// as they arrive, and bad ones are dropped. Captured is set from a frame's Time where
// that keeps pace with this machine's clock, and else to its arrival. src counts as
// stalled once it has missed a few frames at its own pace, and at the latest
// after patience; it need not honour its context.
func NewLatest(src Source, patience time.Duration) *Latest {
	ctx, stop := context.WithCancel(context.Background())
	l := &Latest{
		patience: patience,
		arrived:  time.Now(),
		gap:      time.Second, // slow until it shows itself to be fast
		spent:    make(chan Frame, 2),
		changed:  make(chan struct{}, 1),
		stop:     stop,
		stopped:  ctx.Done(),
		closed:   make(chan struct{}),
	}
	go func() {
		err := l.read(ctx, src)
		l.update(func() { l.readErr = err })
		l.closeErr = src.Close() // here, where no read can be in progress
		close(l.closed)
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
	var clock streamClock
	for seq := uint64(0); ctx.Err() == nil; {
		select {
		case spent := <-l.spent:
			Recycle(src, spent)
		default:
		}
		f, err := src.Next(ctx)
		if lost, ok := errors.AsType[lostError](err); ok {
			l.update(func() { l.lost = lost.error })
			clock = streamClock{}
			continue
		}
		if err == nil {
			now := time.Now()
			f.Seq, f.Captured = seq, clock.captured(f.Time, now)
			l.update(func() { l.keep(f, now) })
		} else if !isBadFrame(err) {
			return err
		}
		seq++
	}
	return ctx.Err()
}

func (l *Latest) update(change func()) {
	l.mu.Lock()
	change()
	l.mu.Unlock()
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *Latest) keep(f Frame, now time.Time) {
	if f.Seq > 0 && l.lost == nil { // the time taken to connect says nothing of the pace
		l.gap = max(now.Sub(l.arrived), l.gap*3/4)
	}
	if l.unseen { // so nobody has had it
		l.Recycle(l.newest)
	}
	l.newest, l.unseen, l.arrived, l.lost = f, true, now, nil
}

// Next returns the newest frame that it has not returned before, waiting for
// one if need be. During a stall its error wraps ErrStalled, and comes once a
// second. It returns the error that ended the source once there is one, and
// fs.ErrClosed after Close.
func (l *Latest) Next(ctx context.Context) (Frame, error) {
	for {
		select {
		case <-l.stopped:
			return Frame{}, fs.ErrClosed
		default:
		}
		if err := ctx.Err(); err != nil {
			return Frame{}, err
		}
		f, wait, err := l.take(time.Now())
		if wait == 0 {
			return f, err
		}
		select {
		case <-l.changed:
		case <-time.After(wait):
		case <-l.stopped:
		case <-ctx.Done():
		}
	}
}

// take returns a frame, an error, or how long it will be before a stall is to be reported.
func (l *Latest) take(now time.Time) (f Frame, wait time.Duration, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	untilOverdue := l.arrived.Add(min(max(overdueGaps*l.gap, minOverdue), l.patience)).Sub(now)
	switch {
	case l.unseen && untilOverdue > 0: // else it is the last one before a stall
		l.unseen = false
		return l.newest, 0, nil
	case l.readErr != nil:
		return Frame{}, 0, l.readErr
	case l.lost != nil:
		untilOverdue = 0
	}
	if wait = max(untilOverdue, l.reported.Add(stallRepeat).Sub(now)); wait > 0 {
		return Frame{}, wait, nil
	}
	l.reported = now
	if l.lost != nil {
		// Only the cause's words are kept: its io.EOF or time-out would pass for the end of a run.
		return Frame{}, 0, fmt.Errorf("%w: %s", ErrStalled, l.lost.Error())
	}
	return Frame{}, 0, fmt.Errorf("%w; %s", ErrStalled, checkCamera)
}

// Recycle implements Recycler. It never waits.
func (l *Latest) Recycle(f Frame) {
	select {
	case l.spent <- f:
	default:
	}
}

// Close stops the reading. It is prompt even if a read is stuck: the source is
// then closed when that read returns. It is safe to repeat, from any goroutine.
func (l *Latest) Close() error {
	l.stop()
	select {
	case <-l.closed:
		return l.closeErr
	case <-time.After(closeWait):
		return nil
	}
}

const (
	// A stream's clock may be slow by one part in maxDrift, as is one that calls 29.97 frames a second 30.
	maxDrift = 400
	// A frame is on time if it took no more than this longer than the quickest.
	onTime = 50 * time.Millisecond
	// A delay that lasts this long is no hiccup: the route is longer now, or the clock is wrong.
	lastingDelay = 2 * time.Second
	// Two lasting delays within this time show a wrong clock, which is then ignored for as long.
	distrustFor = time.Minute
)

// streamClock turns a stream's own times into this machine's. It takes the frame that
// came quickest to have had no delay, so that a frame which the network or the decoder
// held up still has the time at which it would have come.
type streamClock struct {
	origin   time.Time     // when the stream's clock read zero
	last     time.Duration // what it read at the last frame
	stamped  time.Time     // what that frame was given
	punctual time.Time     // when a frame last came on time
	slipped  time.Time     // when a lasting delay last moved the origin
	trusted  time.Time     // from when on the clock is believed
}

func (c *streamClock) captured(t time.Duration, arrived time.Time) time.Time {
	c.origin = c.origin.Add((t - c.last) / maxDrift)
	delay := arrived.Sub(c.origin.Add(t))
	switch {
	case c.stamped.IsZero() || t <= c.last || delay < 0: // it is new, stuck or reset, or this is the quickest frame yet
		delay = 0
	case delay > onTime && arrived.Sub(c.punctual) > lastingDelay:
		if arrived.Sub(c.slipped) < distrustFor {
			c.trusted = arrived.Add(distrustFor)
		}
		c.slipped, delay = arrived, 0
	}
	if delay <= onTime {
		c.punctual = arrived
	}
	captured := arrived.Add(-delay)
	c.origin, c.last = captured.Add(-t), t
	if arrived.Before(c.trusted) || !captured.After(c.stamped) {
		captured = arrived
	}
	c.stamped = captured
	return captured
}
