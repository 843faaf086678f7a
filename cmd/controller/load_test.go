package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app"
	"example.org/saccade/internal/process/must"
)

var load = flag.Duration("load", 0, "time the loop for so long in each condition of TestLoad")

const (
	loadRounds = 3               // the conditions take turns, so that they share the machine's moods
	warmUp     = 4 * time.Second // in which the viewers arrive and the target is found
)

// timings are from each frame's arrival.
type timings struct {
	Command, Done []time.Duration // until the head had its order, and until all observers were through
	Missed        uint64
}

// measure times a loop, as the last plugin of its run.
func (t *timings) measure(loop *controller.Loop) error {
	var seq uint64
	start := time.Now()
	var commanded time.Time // a step's moves are made just before its first observer
	loop.Observers = slices.Insert(loop.Observers, 0, func(*controller.Step) error { commanded = time.Now(); return nil })
	moves := func(e controller.Event) bool { _, is := e.(*controller.Move); return is }
	loop.Observers = append(loop.Observers, func(step *controller.Step) error {
		if f := step.Frame; time.Since(start) > warmUp {
			t.Done, t.Missed = append(t.Done, time.Since(f.Captured)), t.Missed+f.Seq-seq-1
			if slices.ContainsFunc(step.Events, moves) {
				t.Command = append(t.Command, commanded.Sub(f.Captured))
			}
		}
		seq = step.Frame.Seq
		return nil
	})
	return nil
}

// timedRun is controller --sim with a stopwatch.
func timedRun(t *testing.T, args []string) {
	var line commandLine
	must.Get(kong.Must(&line).Parse(args))
	var got timings
	must.Get(0, app.Run(t.Context(), app.Job{RunFlags: line.Run.RunFlags, Plugins: []*app.Plugin{{Attach: got.measure}}}))
	fmt.Fprintf(os.Stderr, "timings %s\n", must.Get(json.Marshal(got)))
}

// TestLoad times a simulated rig on its own, and with 20 viewers of which 5 are stalled,
// a recording and a dead broker. The rig is a process of its own.
func TestLoad(t *testing.T) {
	if *load == 0 {
		t.Skip("a measurement; give -load 60s")
	}
	if flag.NArg() > 0 {
		timedRun(t, flag.Args())
		return
	}
	deadBroker := must.Get(net.Listen("tcp", "127.0.0.1:0")) // which never accepts
	defer deadBroker.Close()
	// This seed's card is never missed. A few searches for it, of 25 ms, would hide any delay.
	for _, scene := range []struct{ name, args string }{{"following", "--motion swing --follow 1h --seed 3"}, {"searching", "--absent 1"}} {
		var alone, unwatched, loaded timings
		var shown, encoded, received, unasked float64
		for range loadRounds {
			run := func(into *timings, during func(*served), more ...string) {
				rig := startAs(t, os.Args[0], slices.Concat([]string{"-test.run=^TestLoad$", "-load=1s", "--", "--sim", "--real-time", "--trials=1000000"},
					strings.Fields(scene.args), []string{"--duration", (warmUp + *load/loadRounds).String()}, more)...)
				during(rig)
				must.Get(0, rig.wait())
				got := decoded[timings](rig.says(`timings (.*)`)[1])
				*into = timings{append(into.Command, got.Command...), append(into.Done, got.Done...), into.Missed + got.Missed}
			}
			nearlyAll := warmUp + *load/loadRounds - time.Second
			run(&alone, func(*served) {})
			run(&unwatched, func(rig *served) {
				time.Sleep(nearlyAll)
				m := rig.metrics()
				unasked += m["frames_shown_total"] + m["pictures_encoded_total"]
			}, "--listen", "0")
			run(&loaded, func(rig *served) {
				bytes := rig.crowd()
				time.Sleep(nearlyAll)
				m := rig.metrics()
				shown, encoded, received = shown+m["frames_shown_total"], encoded+m["pictures_encoded_total"], received+bytes()
			}, "--listen", "0", "--record", filepath.Join(t.TempDir(), "run"), "--mqtt", "mqtt://"+deadBroker.Addr().String())
		}
		t.Logf("%s, alone:     %v", scene.name, alone)
		t.Logf("%s, no viewer: %v; %.0f pictures handed over or encoded", scene.name, unwatched, unasked)
		t.Logf("%s, loaded:    %v; %.0f frames shown, %.0f encoded plain or marked, %.0f MB received", scene.name, loaded, shown, encoded, received/1e6)
	}
}

func (t timings) String() string {
	percentiles := func(times []time.Duration) string {
		if len(times) < 100 {
			return fmt.Sprintf("too few (%d)", len(times))
		}
		sorted := slices.Sorted(slices.Values(times))
		return fmt.Sprintf("median %.2f, p99 %.2f ms of %d", sorted[len(sorted)/2].Seconds()*1e3, sorted[len(sorted)*99/100].Seconds()*1e3, len(sorted))
	}
	return fmt.Sprintf("frame to command %s; to the end of its work %s; %d missed", percentiles(t.Command), percentiles(t.Done), t.Missed)
}

// crowd starts 20 viewers. It returns the function that waits for the rig to end, and tells how many bytes they got.
func (l *served) crowd() func() float64 {
	var viewers sync.WaitGroup
	received := make([]int64, 15)
	client, id := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: len(received)}}, regexp.MustCompile(`"picture":{"id":(\d+)`)
	for i := range received {
		path := map[int]string{0: "/stream.mjpeg?marked", 1: "/stream.mjpeg", 2: "/stream.mjpeg", 3: "/stream.mjpeg", 4: "/api/events"}[i]
		viewers.Go(func() {
			// The other ten do as the page does.
			for after, start := "0", make([]byte, 8<<10); ; {
				reply, err := client.Get(l.url + cmp.Or(path, "/api/view?after="+after))
				if err != nil {
					return
				}
				n, _ := io.ReadFull(reply.Body, start)
				rest, _ := io.Copy(io.Discard, reply.Body)
				if received[i] += int64(n) + rest; reply.Body.Close() == nil && id.Match(start[:n]) {
					after = string(id.FindSubmatch(start[:n])[1])
				}
			}
		})
	}
	// The server hangs up on a stalled viewer in the end, so each comes back.
	for _, path := range []string{"/stream.mjpeg", "/stream.mjpeg", "/stream.mjpeg", "/stream.mjpeg?marked", "/api/events"} {
		viewers.Go(func() {
			for conn, err := l.stall(path); err == nil; conn, err = l.stall(path) {
				time.Sleep(5 * time.Second)
				_ = conn.Close()
			}
		})
	}
	return func() (sum float64) {
		viewers.Wait()
		for _, n := range received {
			sum += float64(n)
		}
		return sum
	}
}
