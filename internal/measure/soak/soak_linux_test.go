// Package soak tests that a long run leaks nothing. It holds only tests, in a process
// of their own, so that no other test moves the gauges.
package soak

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"gocv.io/x/gocv"

	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/measure/usage"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/process/must"
)

var frames = flag.Int("frames", 0, "soak for so many frames, a multiple of 20000")

// readings are evenly spaced, after one at the start.
const readings = 10

// plan is a run in acts.
type plan struct {
	frames, actFrames int
	leak              func(*rig) // or nil; called in each act
}

var short = plan{frames: 600, actFrames: 60}

// gauges has how far each may rise. Over a million frames, the heap's is about a byte a frame.
// The system may take libraries' pages away, which in the resident total could hide a leak.
var gauges = [...]struct {
	name  string
	slack float64
}{{"Mats", 0}, {"goroutines", 0}, {"descriptors", 0}, {"MB of Go heap", 0.5}, {"MB resident", 16}, {"MB of its own", 16}}

type reading [len(gauges)]float64

// read is for a moment between acts. The server takes a while to see that its viewers have gone.
func read(earlier []reading) (now reading) {
	counts := func() []float64 {
		return []float64{float64(opencv.Mats()), float64(runtime.NumGoroutine()), float64(must.Get(usage.Descriptors(os.Getpid())))}
	}
	for wait := time.Millisecond; ; wait *= 2 {
		copy(now[:], counts())
		if len(earlier) == 0 || wait > 100*time.Millisecond || slices.Equal(now[:3], earlier[len(earlier)-1][:3]) {
			break
		}
		time.Sleep(wait)
	}
	runtime.GC() // and again, which empties the pools
	debug.FreeOSMemory()
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	now[3], now[4] = usage.Bytes(heap.HeapAlloc).MB(), must.Get(usage.Memory(os.Getpid())).MB()
	now[5] = must.Get(usage.OwnMemory(os.Getpid())).MB()
	return now
}

// soak returns the gauges that rose: those whose least in the last three readings is
// above that in the three after the first fifth of the run.
func soak(t *testing.T, p plan) (r *rig, risen []string) {
	opencv.Mats()
	r = newRig(t, p)
	r.run()
	for i, g := range gauges {
		var series []float64
		for _, reading := range r.readings {
			series = append(series, reading[i])
		}
		t.Logf("%-14s %.5g", g.name, series)
		if slices.Min(series[readings-2:]) > slices.Min(series[2:5])+g.slack {
			risen = append(risen, g.name)
		}
	}
	t.Logf("%d frames, %v of the rig's time, %v of CPU; %v; viewers got %d bytes",
		r.frames, r.stand.Elapsed().Round(time.Second), must.Get(usage.CPU(os.Getpid())).Round(time.Second), r.counts, r.crowd.received.Load())
	return r, risen
}

func TestNothingLeaks(t *testing.T) {
	p := short
	if *frames > 0 {
		p = plan{frames: *frames, actFrames: 2000}
	}
	if p.frames%(readings*p.actFrames) != 0 {
		t.Fatalf("-frames must be a multiple of %d", readings*p.actFrames)
	}
	r, risen := soak(t, p)
	if risen != nil {
		t.Errorf("these rose: %q", risen)
	}
	for _, kind := range []string{"find", "track", "lost", "fault", "decoded frame", "damaged frame"} {
		if r.counts[kind] == 0 {
			t.Errorf("the run had no %s", kind)
		}
	}
	if r.crowd.received.Load() == 0 {
		t.Error("no viewer got anything")
	}
}

func TestPlantedLeaksAreSeen(t *testing.T) {
	p := plan{frames: 10 * readings, actFrames: 10, leak: func(r *rig) {
		video := must.Get(capture.Open(r.Context(), filepath.Join(r.dir, "clip.h264")))
		mat, kept := gocv.NewMatWithSize(1, 1, gocv.MatTypeCV8U), slices.Repeat([]byte{1}, 8<<20)
		r.Cleanup(func() { r.check(video.Close(), mat.Close()); runtime.KeepAlive(kept) })
		go func() { <-r.Context().Done() }()
	}}
	if _, risen := soak(t, p); len(risen) != len(gauges) {
		t.Errorf("only these rose: %q", risen)
	}
}
