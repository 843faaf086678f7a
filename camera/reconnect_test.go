package camera_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

const videoRate = time.Second / 30

type health int

const (
	well       health = iota
	unplugged         // reads and connections fail at once
	silent            // reads wait for their context
	stuck             // reads ignore their context, and fail after a minute
	tearing           // every frame is cut
	flickering        // each connection gives one frame
)

// socket is where a camera is plugged in. It counts the connections to it.
type socket struct {
	interval time.Duration

	mu             sync.Mutex
	health         health
	attempts       int
	open, mostOpen int
}

func (s *socket) with(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *socket) set(h health) { s.with(func() { s.health = h }) }

func (s *socket) connect(context.Context) (camera.Source, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempts++; s.health == unplugged {
		return nil, fs.ErrNotExist
	}
	s.open++
	s.mostOpen = max(s.mostOpen, s.open)
	return &connection{socket: s}, nil
}

type connection struct {
	*socket
	reads int
}

func (c *connection) Next(ctx context.Context) (camera.Frame, error) {
	var h health
	c.with(func() { h = c.health })
	switch c.reads++; {
	case h == unplugged, h == flickering && c.reads > 1:
		return camera.Frame{}, io.EOF
	case h == silent:
		<-ctx.Done()
		return camera.Frame{}, context.Cause(ctx)
	case h == stuck:
		time.Sleep(time.Minute)
		return camera.Frame{}, context.DeadlineExceeded
	}
	time.Sleep(c.interval)
	if h == tearing {
		return camera.Frame{}, &camera.BadFrameError{Err: errors.New("torn")}
	}
	return camera.Frame{}, nil
}

func (c *connection) Close() error {
	c.with(func() { c.open-- })
	return nil
}

// withSocket runs test in virtual time, which also fails it if a goroutine is left.
func withSocket(t *testing.T, name string, interval time.Duration, test func(t *testing.T, s *socket)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &socket{interval: interval}
			test(t, s)
			time.Sleep(2 * time.Minute)
			s.with(func() {
				if s.open != 0 || s.mostOpen > 1 {
					t.Errorf("%d connections are left, and %d were open at once", s.open, s.mostOpen)
				}
			})
		})
	})
}

// watch opens the camera and takes some frames, of which it returns the last.
func watch(t *testing.T, s *socket, frames int) (l *camera.Latest, last camera.Frame) {
	t.Helper()
	l, err := camera.OpenLive(t.Context(), s.connect, patience)
	for i := 0; i < frames && err == nil; i++ {
		last, err = l.Next(t.Context())
	}
	must.Do(t, err)
	return l, last
}

var faults = map[string]struct {
	health health
	cause  string
}{
	"unplugged": {unplugged, fs.ErrNotExist.Error()},
	"silent":    {silent, "no picture within 5s"},
	"stuck":     {stuck, ""},
	"tearing":   {tearing, "no picture within 5s"},
}

func TestAFaultAtTheStartIsAnError(t *testing.T) {
	for name, fault := range faults {
		withSocket(t, name, videoRate, func(t *testing.T, s *socket) {
			s.set(fault.health)
			start := time.Now()
			_, err := camera.OpenLive(t.Context(), s.connect, patience)
			if err == nil || !strings.Contains(err.Error(), fault.cause) || time.Since(start) > patience+time.Second {
				t.Errorf("got %v after %v", err, time.Since(start))
			}
		})
	}
}

func TestALaterFaultIsReportedEverySecondUntilTheCameraIsBack(t *testing.T) {
	for name, fault := range faults {
		withSocket(t, name, videoRate, func(t *testing.T, s *socket) {
			l, last := watch(t, s, 30)
			defer l.Close()
			s.set(fault.health)
			var err error
			for err == nil {
				_, err = l.Next(t.Context())
			}
			if took := time.Since(last.Captured); took > 2*time.Second {
				t.Errorf("the first report took %v", took)
			}
			const reports = 600
			for range reports {
				start := time.Now()
				_, err = l.Next(t.Context())
				looksFinal := errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded)
				if !errors.Is(err, camera.ErrStalled) || looksFinal || time.Since(start) != time.Second {
					t.Fatalf("got %v after %v", err, time.Since(start))
				}
			}
			s.with(func() {
				if !strings.Contains(err.Error(), fault.cause) || s.attempts < 5 || s.attempts > reports/3 {
					t.Errorf("got %v after %d attempts", err, s.attempts)
				}
			})

			s.set(well)
			var f camera.Frame
			for i := 0; i < 70 && err != nil; i++ {
				f, err = l.Next(t.Context())
			}
			if err != nil || f.Seq <= last.Seq || !f.Captured.Equal(time.Now()) {
				t.Errorf("after frame %d came frame %d of %v, %v", last.Seq, f.Seq, f.Captured, err)
			}
		})
	}
}

func TestCloseAndCancelArePromptDuringAFault(t *testing.T) {
	for name, fault := range faults {
		withSocket(t, name, videoRate, func(t *testing.T, s *socket) {
			l, _ := watch(t, s, 1)
			s.set(fault.health)
			time.Sleep(20 * time.Second)
			_, _ = l.Next(t.Context()) // so that the next report is a second away
			start := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			_, err := l.Next(ctx)
			l.Close()
			if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) > time.Second/2 {
				t.Errorf("got %v and closed after %v", err, time.Since(start))
			}
		})
	}
}

func TestASlowSourceIsNotStalled(t *testing.T) {
	for _, interval := range []time.Duration{time.Second, 2500 * time.Millisecond} {
		withSocket(t, interval.String(), interval, func(t *testing.T, s *socket) {
			l, last := watch(t, s, 50)
			defer l.Close()
			if last.Seq != 49 {
				t.Errorf("the fiftieth frame has Seq %d", last.Seq)
			}
		})
	}
}

func TestReconnectionBacksOffUntilAConnectionLasts(t *testing.T) {
	withSocket(t, "flickering", videoRate, func(t *testing.T, s *socket) {
		attemptsWithin := func(d time.Duration, h health) (n int) {
			s.with(func() { s.attempts, s.health = 0, h })
			time.Sleep(d)
			s.with(func() { n = s.attempts })
			return n
		}
		l, _ := watch(t, s, 1)
		defer l.Close()
		if n := attemptsWithin(time.Minute, flickering); n > 20 {
			t.Errorf("%d attempts in a minute", n)
		}
		attemptsWithin(time.Minute, well)
		if n := attemptsWithin(time.Second, flickering); n == 0 {
			t.Error("after a good minute, no attempt within a second")
		}
	})
}
