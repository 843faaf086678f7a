package soak

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/internal/server/dashboard"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

// rig is one loop with a head, a dashboard and a recorder, in virtual time. It is the
// loop's source, and between two frames begins each new act.
type rig struct {
	*testing.T
	plan
	rng      *rand.Rand
	setup    simrig.Setup
	stand    *simrig.Stand
	camera   camera.Source
	bare     []controller.Observer // as it is wired without a recorder
	monitor  *monitor.Monitor
	board    *dashboard.Dashboard
	crowd    crowd
	recorder *record.Recorder
	dir      string

	warm     bool // the dashboard has drawn a glimpse
	frames   int
	counts   map[string]int
	readings []reading
}

func newRig(t *testing.T, p plan) *rig {
	spec := sim.DefaultSpec
	spec.Width, spec.Height = 96, 72
	spec.Pan.MinStop, spec.Pan.MaxStop, spec.Tilt.MinStop, spec.Tilt.MaxStop = -45, 45, -20, 20 // little to explore
	r := &rig{T: t, plan: p, rng: rand.New(rand.NewPCG(1, 1)), setup: simrig.Known(spec, sim.Room()), dir: t.TempDir(), counts: map[string]int{}}
	r.setup.Rig.Explorer, r.setup.Rig.Patrol = controller.NewExplorer(r.setup.Head), time.Minute
	r.stand = must.Get(r.setup.Build(new(sim.VirtualTime), 1))
	r.stand.CountFixations()
	loop := &r.stand.Loop
	loop.Seeker = rt.Seeker(t, builtin.Digits)
	r.camera, loop.Source, loop.Remote = loop.Source, r, controller.NewRemote(loop.Seeker)
	r.monitor = monitor.New(loop.Remote, loop.Seeker, false)
	r.board = dashboard.New(dashboard.Opts{Monitor: r.monitor, Runtime: onnxrt.Open})
	r.wire(loop)

	film := must.Get(footage.Film(t.Context(), footage.VGA.Div(4), footage.Card))
	r.check(footage.WriteVideo(filepath.Join(r.dir, "clip.h264"), film[:5], 1), footage.WriteFolder(filepath.Join(r.dir, "frames"), ".png", film, 3),
		os.Truncate(filepath.Join(r.dir, "frames", "1.png"), 500))
	return r
}

func (r *rig) check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		r.Helper()
		r.Fatalf("frame %d: %v", r.frames, err)
	}
}

func (r *rig) wire(loop *controller.Loop) {
	loop.Observers = append(loop.Observers, controller.On(func(e controller.Event) error {
		switch e := e.(type) {
		case *controller.Result:
			answer := events.Answers(events.Source{Name: "sim"}, *e)[0]
			if answer.Found {
				return r.tell("find", answer)
			}
			return r.tell("vain search", answer)
		case *controller.Sighting:
			sighting := events.NewSighting("sim", e)
			return r.tell(sighting.Event, sighting)
		case *controller.Fault:
			return r.tell("fault", events.NewFault(e.Err))
		}
		return nil
	}))
	r.monitor.Attach(loop, "sim")
	r.check(r.board.Attach(loop))
	r.bare = slices.Clip(loop.Observers)
}

func (r *rig) tell(kind string, e events.Event) error {
	r.counts[kind]++
	r.monitor.Event(e)
	r.board.Event(e)
	if r.recorder != nil {
		r.recorder.Event(e)
	}
	return nil
}

func (r *rig) run() {
	listener := must.Get(web.Listen("127.0.0.1:0"))
	ctx, stop := context.WithCancel(r.Context())
	served := make(chan error, 1)
	go func() { served <- listener.Serve(ctx, r.board) }()
	r.crowd.url = listener.URL()
	err := r.stand.Loop.Run(ctx)
	r.crowd.leave()
	r.stopRecording()
	stop()
	r.check(err, <-served, r.board.Close())
}

func (r *rig) Next(ctx context.Context) (camera.Frame, error) {
	if r.frames == r.counts["act"]*r.actFrames {
		r.crowd.leave()
		r.stopRecording()
		if r.frames%(r.plan.frames/readings) == 0 {
			r.readings = append(r.readings, read(r.readings))
		}
		if r.frames == r.plan.frames {
			return camera.Frame{}, io.EOF
		}
		r.beginAct()
	}
	if !r.warm {
		r.warmUp()
	}
	frame, err := r.camera.Next(ctx)
	if err == nil {
		r.frames++
	}
	return frame, err
}

// warmUp asks for a view between two frames. For its first glimpse the dashboard opens an eye
// and a PNG encoder, which it keeps. On a busy machine the crowd's first may come late in the run.
func (r *rig) warmUp() {
	reply := must.Get(client.Get(r.crowd.url + "api/view"))
	defer reply.Body.Close()
	r.warm = bytes.Contains(must.Get(io.ReadAll(reply.Body)), []byte(`"glimpse":{`))
}

func (r *rig) Close() error { return nil }

// beginAct brings a card that later goes, a fault, a command, viewers and a recording.
func (r *rig) beginAct() {
	act, now, length := r.counts["act"], r.stand.Elapsed(), time.Duration(r.actFrames)*time.Second/30
	r.counts["act"]++
	card := simrig.NewCard(r.rng, must.Get(mnist.Test()))
	card.Height = 28 // degrees, so that the small frames can show it
	card.Path = simrig.Moving([]string{"still", "still", "swing", "still", "wander"}[act%5], r.setup.InView(r.rng), now+length/4, r.rng.Uint64()).Between(now, now+length*4/10)
	r.stand.Show(card.Target)

	fault := sim.Fault{Trouble: sim.Troubles[act%len(sim.Troubles)], At: now + r.rng.N(length/2), For: 1500 * time.Millisecond}
	if fault.Trouble == sim.BusErrors {
		fault.For = 3 * time.Millisecond
	}
	r.stand.Inject(fault)

	commands := [][]controller.CommandKind{{controller.Home}, {controller.StopRig, controller.Resume}, {controller.Look}, {controller.Pause, controller.Resume}}
	for _, kind := range commands[act%len(commands)] {
		r.check(r.stand.Loop.Remote.Send(controller.Command{Kind: kind, X: 48, Y: 36}))
	}
	r.counts["viewer"] += r.crowd.arrive(r.rng)
	r.startRecording(act)
	r.playFiles()
	if r.leak != nil {
		r.leak(r)
	}
}

// startRecording has a limit that every third recording reaches.
func (r *rig) startRecording(act int) {
	limit := record.GB
	if act%3 == 0 {
		limit = record.MB
	}
	r.counts["recording"]++
	r.recorder = must.Get(record.Start(must.Get(record.NewFolder(filepath.Join(r.dir, "run"))), &r.stand.Loop,
		record.Opts{Source: "sim", Limit: limit, Live: true, Trouble: func(err error) { _ = r.tell("fault", events.NewFault(err)) }}))
}

func (r *rig) stopRecording() {
	if r.recorder == nil {
		return
	}
	r.check(r.recorder.Close(), os.RemoveAll(filepath.Join(r.dir, "run")))
	loop := &r.stand.Loop
	r.recorder, loop.Observers = nil, r.bare
}

// playFiles opens, reads and closes OpenCV's sources, as a camera that reconnects does. One picture is cut off.
func (r *rig) playFiles() {
	for _, name := range []string{"clip.h264", "frames"} {
		source := must.Get(capture.Opts{Grey: r.rng.IntN(2) == 0}.Open(r.Context(), filepath.Join(r.dir, name)))
		for _, err := source.Next(r.Context()); !errors.Is(err, io.EOF); _, err = source.Next(r.Context()) {
			if err == nil {
				r.counts["decoded frame"]++
			} else {
				r.counts["damaged frame"]++
			}
		}
		r.check(source.Close())
	}
}

// crowd is the viewers of one act.
type crowd struct {
	url      string
	dismiss  context.CancelFunc
	present  sync.WaitGroup
	received atomic.Int64 // bytes
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// arrive brings a few viewers, and returns how many. Some stall, and some hang up in the middle of a reply.
func (c *crowd) arrive(rng *rand.Rand) int {
	paths := []string{"stream.mjpeg", "stream.mjpeg?marked", "api/events", "api/view", "picture.jpg", "api/status", "metrics", "nowhere"}
	ctx, dismiss := context.WithCancel(context.Background())
	c.dismiss = dismiss
	viewers := 1 + rng.IntN(4)
	for range viewers {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, c.url+paths[rng.IntN(len(paths))], nil) // the URL is valid
		wanted, stalls := int64(1)<<(8+rng.IntN(12)), rng.IntN(3) == 0
		c.present.Go(func() {
			reply, err := client.Do(request)
			if err != nil {
				return // dismissed already
			}
			defer reply.Body.Close()
			n, _ := io.CopyN(io.Discard, reply.Body, wanted)
			if c.received.Add(n); stalls {
				<-ctx.Done()
			}
		})
	}
	return viewers
}

func (c *crowd) leave() {
	if c.dismiss != nil {
		c.dismiss()
		c.present.Wait()
	}
}
