package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

// webcam is an MJPEG server on loopback that sends the ramp's frames when told to.
type webcam struct {
	url, name       string
	send            chan int
	visits, viewers atomic.Int32
}

// What a webcam can be told to do besides sending a frame.
const (
	hangUp   = -1
	cutFrame = -2 // hang up half-way through a frame
)

func newWebcam(t *testing.T, frames ...int) *webcam {
	cam := &webcam{send: make(chan int, rampFrames)}
	for _, n := range frames {
		cam.send <- n
	}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="webcam"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		cam.visits.Add(1)
		cam.viewers.Add(1)
		defer cam.viewers.Add(-1)
		for {
			select {
			case n := <-cam.send:
				if n == hangUp {
					return
				}
				file := encodeJPEG(rampFrame(max(n, 0)))
				fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n", len(file))
				if n == cutFrame {
					fmt.Fprintf(w, "%s", file[:len(file)-20])
					return
				}
				fmt.Fprintf(w, "%s\r\n", file)
				w.(http.Flusher).Flush()
			case <-r.Context().Done():
				return
			case <-t.Context().Done():
				return
			}
		}
	})
	cam.url = strings.Replace(url, "://", "://admin:sesame@", 1) + "/video"
	cam.name = url + "/video"
	return cam
}

// reach calls Next until it gives frame n, and returns that with the number of calls.
func reach(t *testing.T, s *Source, n int) (f camera.Frame, calls int) {
	t.Helper()
	return reachAt(t, s, rampSize, n)
}

// reachAt rides out the stalls of a busy machine, but not a lost connection.
func reachAt(t *testing.T, s *Source, size image.Point, n int) (f camera.Frame, calls int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 12*time.Second)
	defer cancel()
	for {
		f, err := s.Next(ctx)
		if err != nil && strings.Contains(err.Error(), camera.ErrStalled.Error()+"; ") {
			continue
		} else if err != nil {
			t.Fatalf("before frame %d of %v: %v", n, size, err)
		}
		calls++
		if f.Size() == size && difference(t, f, rampFrameOf(size, n)) < 1 {
			return f, calls
		}
	}
}

func TestAStreamGivesItsNewestFrame(t *testing.T) {
	t.Parallel()
	cam := newWebcam(t, 0, 1)
	source := must.Get(Open(t.Context(), cam.url))
	defer source.Close()
	if !source.Live() || source.Name() != cam.name {
		t.Errorf("Live is %v and Name %q", source.Live(), source.Name())
	}
	reach(t, source, 1)

	// No frame waits for its successor to push it out.
	sent := time.Now()
	cam.send <- 2
	if f, _ := reach(t, source, 2); f.Captured.Before(sent) || f.Captured.After(time.Now()) {
		t.Errorf("a frame sent at %v is stamped %v", sent, f.Captured)
	}

	for n := 3; n <= 12; n++ {
		cam.send <- n
	}
	time.Sleep(time.Second)
	if f, calls := reach(t, source, 12); calls != 1 || f.Seq != 12 {
		t.Errorf("the newest frame took %d calls and has Seq %d", calls, f.Seq)
	}
}

func TestAStreamThatBreaksIsReportedAndReconnected(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]int{"hangs up": hangUp, "cuts a frame": cutFrame} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cam := newWebcam(t, 0, 1)
			source := must.Get(Open(t.Context(), cam.url))
			defer source.Close()
			before, _ := reach(t, source, 1)
			cam.send <- fault
			_, err := source.Next(t.Context())
			wantStall(t, err, cam.name)
			cam.send <- 5
			cam.send <- 5
			if f := recovered(t, source); f.Seq <= before.Seq || difference(t, f, rampFrame(5)) >= 1 {
				t.Errorf("after frame %d came a wrong picture, or Seq %d", before.Seq, f.Seq)
			}
		})
	}
}

func TestAStalledStreamIsReportedDroppedAndClosesPromptly(t *testing.T) {
	t.Parallel()
	cam := newWebcam(t, 0, 1)
	source := must.Get(Opts{}.open(t.Context(), cam.url, 2*time.Second))
	reach(t, source, 1)
	_, err := source.Next(t.Context())
	wantStall(t, err, cam.name)
	eventually(t, "a second connection", func() bool { return cam.visits.Load() > 1 })

	start := time.Now()
	must.Get(0, source.Close())
	if took := time.Since(start); took > 2*time.Second {
		t.Errorf("closed after %v", took)
	}
	eventually(t, "every connection to be closed", func() bool { return cam.viewers.Load() == 0 })
}

func TestOpeningASilentStreamEnds(t *testing.T) {
	t.Parallel()
	cam, start := newWebcam(t), time.Now()
	_, err := Opts{}.open(t.Context(), cam.url, 200*time.Millisecond)
	wantFault(t, err, cam.name, "no picture within 200ms")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := Open(ctx, cam.url); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	if took := time.Since(start); took > 4*time.Second {
		t.Errorf("took %v", took)
	}
}

func TestStreamErrorsHideThePassword(t *testing.T) {
	cam := newWebcam(t)
	_, err := Open(t.Context(), strings.Replace(cam.url, "sesame", "wrong", 1))
	wantFault(t, err, cam.name, "password is wrong")
	_, err = Open(t.Context(), strings.Replace(cam.url, "http", "gopher", 1))
	wantFault(t, err, strings.Replace(cam.name, "http", "gopher", 1), "not supported")
	for typo, name := range map[string]string{"": strings.TrimPrefix(cam.name, "http://"), "http:/": "…", "http//": "http//…"} {
		_, err = Open(t.Context(), strings.Replace(cam.url, "http://", typo, 1))
		wantFault(t, err, name, "not supported")
	}
}
