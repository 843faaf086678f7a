package camera_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

const patience = 5 * time.Second

// queue is a camera that, like V4L2, holds four frames, hands over the oldest
// and cannot be interrupted. A frame's width tells which one it is; 0 is a bad one.
type queue struct {
	frames chan int
	closes atomic.Int32
}

func (q *queue) Next(context.Context) (camera.Frame, error) {
	id, open := <-q.frames
	switch {
	case !open:
		return camera.Frame{}, io.ErrUnexpectedEOF
	case id == 0:
		return camera.Frame{}, &camera.BadFrameError{Err: errors.New("torn")}
	}
	return camera.Frame{Width: id}, nil
}

func (q *queue) Close() error {
	q.closes.Add(1)
	return nil
}

// withLatest runs test in virtual time, and then unplugs the camera.
func withLatest(t *testing.T, test func(t *testing.T, q *queue, l *camera.Latest)) {
	synctest.Test(t, func(t *testing.T) {
		q := &queue{frames: make(chan int, 4)}
		l := camera.NewLatest(q, patience)
		defer func() {
			l.Close()
			q.frames <- 1
			synctest.Wait()
			if n := q.closes.Load(); n != 1 {
				t.Errorf("the camera was closed %d times", n)
			}
		}()
		test(t, q, l)
	})
}

func TestLatestGivesASlowReaderTheNewestFrame(t *testing.T) {
	withLatest(t, func(t *testing.T, q *queue, l *camera.Latest) {
		for id := 1; id <= 30; id++ {
			sent := time.Now()
			q.frames <- id
			time.Sleep(33 * time.Millisecond)
			if id%10 != 0 {
				continue
			}
			f, err := l.Next(t.Context())
			if err != nil || f.Width != id || f.Seq != uint64(id-1) || !f.Captured.Equal(sent) {
				t.Fatalf("got frame %d, Seq %d, of %v, %v; want frame %d of %v", f.Width, f.Seq, f.Captured, err, id, sent)
			}
		}
	})
}

func TestLatestNeverRepeatsAFrameAndDropsBadOnes(t *testing.T) {
	withLatest(t, func(t *testing.T, q *queue, l *camera.Latest) {
		q.frames <- 1
		must.Get(l.Next(t.Context()))
		q.frames <- 0
		time.AfterFunc(time.Second, func() { q.frames <- 3 })
		if f, err := l.Next(t.Context()); err != nil || f.Width != 3 || f.Seq != 2 {
			t.Fatalf("got frame %d, Seq %d, %v", f.Width, f.Seq, err)
		}
	})
}

func TestLatestReportsAStallAndRecovers(t *testing.T) {
	withLatest(t, func(t *testing.T, q *queue, l *camera.Latest) {
		start, err := time.Now(), context.DeadlineExceeded
		// Short waits by the caller must not put the deadline off.
		for errors.Is(err, context.DeadlineExceeded) && time.Since(start) < 2*patience {
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			_, err = l.Next(ctx)
			cancel()
		}
		if !errors.Is(err, camera.ErrStalled) || time.Since(start) > patience {
			t.Fatalf("got %v after %v", err, time.Since(start))
		}

		q.frames <- 1
		time.Sleep(time.Minute)
		if _, err := l.Next(t.Context()); !errors.Is(err, camera.ErrStalled) {
			t.Fatalf("a frame a minute old gave %v", err)
		}

		q.frames <- 2
		synctest.Wait()
		if f, err := l.Next(t.Context()); err != nil || f.Width != 2 {
			t.Fatalf("got frame %d, %v", f.Width, err)
		}
	})
}

func TestLatestGivesTheLastFrameAndThenTheError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := &queue{frames: make(chan int, 4)}
		q.frames <- 1
		close(q.frames)
		l := camera.NewLatest(q, patience)
		defer l.Close()
		synctest.Wait()
		must.Get(l.Next(t.Context()))
		if _, err := l.Next(t.Context()); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestLatestClosesPromptlyButNeverDuringARead(t *testing.T) {
	withLatest(t, func(t *testing.T, q *queue, l *camera.Latest) {
		waiting := make(chan error, 1)
		go func() {
			_, err := l.Next(t.Context())
			waiting <- err
		}()
		synctest.Wait()
		start := time.Now()
		l.Close()
		if err := <-waiting; !errors.Is(err, fs.ErrClosed) || time.Since(start) > time.Second/2 {
			t.Errorf("Next gave %v after %v", err, time.Since(start))
		}
		if q.closes.Load() != 0 {
			t.Error("the camera was closed while it was being read")
		}
	})
}
