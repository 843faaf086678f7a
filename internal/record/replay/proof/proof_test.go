// Package proof holds the tests that record the simulated rig and replay it. They are
// apart from package replay's own, which need no OpenCV and so are easily cross-compiled.
package proof

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/models/builtin"
)

var (
	full = flag.Bool("full", false, "make the measurements of docs/recording.md")
	keep = flag.String("keep", "", "leave the recordings in this `folder`, to be replayed on another processor")
)

var room = sync.OnceValue(sim.Room)

func rig(width, height int) simrig.Setup {
	spec := sim.DefaultSpec
	spec.Width, spec.Height = width, height
	setup := simrig.Known(spec, room())
	setup.Rig.Explorer = controller.NewExplorer(setup.Head)
	return setup
}

func folder(t testing.TB) record.Folder {
	if *keep == "" {
		return record.Folder(t.TempDir())
	}
	return must.Get(record.NewFolder(filepath.Join(*keep, t.Name())))
}

// timed is a stand's camera, which ends at some time, and before each frame lets a test meddle.
type timed struct {
	camera.Source
	stand  *simrig.Stand
	lasts  time.Duration
	meddle func()
}

func (s timed) Next(ctx context.Context) (camera.Frame, error) {
	if s.stand.Elapsed() > s.lasts {
		return camera.Frame{}, io.EOF
	}
	s.meddle()
	return s.Source.Next(ctx)
}

// take records a stand. A loop that gives up is as much worth replaying as any.
func take(t testing.TB, stand *simrig.Stand, disk record.Disk, live bool, lasts time.Duration, meddle func()) {
	loop := &stand.Loop
	loop.Source, loop.Seeker = timed{loop.Source, stand, lasts, meddle}, rt.Seeker(t, builtin.Digits)
	loop.Remote = controller.NewRemote(loop.Seeker)
	recorder := must.Get(record.Start(disk, loop, record.Opts{Source: "sim", Limit: 9 * record.GB, Live: live, Trouble: func(error) {}}))
	if err := loop.Run(t.Context()); err != nil {
		t.Log("the loop gave up:", err)
	}
	must.Do(t, recorder.Close())
}

// tally counts what the recordings held, so that a pass is known to mean something.
type tally map[string]int

// check replays a recording, which must give exactly the recorded decisions.
func (n tally) check(t *testing.T, from record.Folder) {
	t.Helper()
	outcome, err := rt.Replay(t, os.DirFS(string(from)), replay.Opts{})
	if err != nil || outcome.First != nil || outcome.Deviation != 0 || outcome.End != record.Finished {
		t.Fatalf("%v; %v; %v", outcome, outcome.First, err)
	}
	n["runs replayed exactly"]++
	n["frames"], n["decisions"], n["gaps"] = n["frames"]+outcome.Frames, n["decisions"]+outcome.Decisions, n["gaps"]+outcome.Gaps
	reader, due := must.Get(record.Open(os.DirFS(string(from)))), uint64(0)
	defer reader.Close()
	for step, err := reader.Next(); err == nil; step, err = reader.Next() {
		for _, d := range step.Decisions {
			n[string(d.Kind)]++
		}
		if n["commands"] += len(step.Orders); step.Cut {
			n["searches cut short"]++
		}
		if step.Frame != nil {
			if step.Pickup == nil {
				n["frames dropped"] += int(step.Frame.Seq - due)
			}
			due = step.Frame.Seq + 1
		}
	}
}

func (n tally) want(t *testing.T, names ...string) {
	t.Helper()
	t.Log(map[string]int(n))
	for _, name := range names {
		if n[name] == 0 {
			t.Errorf("the recordings hold no %s", name)
		}
	}
}

// anyRig is 640x480 in one full run of four. It may be turned, uncalibrated, patrolling or without an eye.
func anyRig(rng *rand.Rand, seed int) simrig.Setup {
	setup := rig(160, 120)
	if *full {
		setup = map[bool]simrig.Setup{false: rig(240, 180), true: rig(640, 480)}[seed%4 == 0]
	}
	setup.Spec.Rotation, setup.Spec.Mirror = 90*rng.IntN(4), rng.IntN(2) == 0
	setup.Orientation, setup.Rig.Patrol = camera.Mounted(setup.Spec.Rotation, setup.Spec.Mirror), time.Duration(rng.IntN(2))*time.Second
	setup.Rig.Calibrated, setup.Rig.FixedEye = rng.IntN(5) > 0, rng.IntN(10) == 0
	return setup
}

// meddler gives a command about once a second, of any kind.
func meddler(t *testing.T, rng *rand.Rand, loop *controller.Loop) func() {
	kinds := []controller.CommandKind{controller.Look, controller.Pause, controller.Home, controller.Find, controller.StopRig, controller.Use, controller.Forget}
	return func() {
		c := controller.Command{Kind: kinds[rng.IntN(len(kinds))], X: 180 * rng.Float64(), Y: 180 * rng.Float64(), Label: []string{"", "", "7"}[rng.IntN(3)]}
		switch dice := rng.IntN(30); {
		case dice < 5 && loop.Remote.Hold() != "":
			_ = loop.Remote.Send(controller.Command{Kind: controller.Resume})
		case dice != 5:
		case c.Kind == controller.Use:
			_ = loop.Remote.Use(rt.Seeker(t, []string{builtin.Digits, builtin.Digits, builtin.Clutter}[rng.IntN(3)]))
		case c.Kind == controller.Forget:
			loop.Forget()
		default:
			_ = loop.Remote.Send(c) // some are refused, as a user's are
		}
	}
}

// besetRuns records and replays runs with random faults, dropped frames and deadlines,
// and in every other one commands.
func besetRuns(t *testing.T, slowDisk bool) tally {
	runs, longest, n, digits := 2, 5*time.Second, tally{}, must.Get(mnist.Test())
	if room(); *full {
		runs, longest = 100, 16*time.Second
	}
	for seed := range runs {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, into := rand.New(rand.NewPCG(uint64(seed), 7)), folder(t)
			synctest.Test(t, func(t *testing.T) { // where a slow disk takes no real time
				stand, lasts, err := anyRig(rng, seed).BuildWithFaults(new(sim.VirtualTime), rng, simrig.NewCard(rng, digits), longest)
				must.Do(t, err)
				stand.Inject(sim.Fault{Trouble: sim.Drops, At: lasts / 3, For: lasts / 4})
				// As on a slow machine, whose speed varies.
				deadline, cost := controller.Deadline(stand.Clock.Now, controller.FrameBudget), int64(100*time.Microsecond)<<rng.IntN(6)
				if !*full { // its few searches are short, and some must be cut
					cost = int64(4 * time.Millisecond)
				}
				stand.Loop.Pace = func(fixations int) bool {
					stand.Clock.Sleep(time.Duration(rng.Int64N(cost)))
					return deadline(fixations)
				}
				start, hangsAt, meddle := time.Now(), lasts/5, meddler(t, rng, &stand.Loop)
				disk := rt.Disk{Folder: into, Before: func(int) error {
					if slowDisk && time.Since(start) > hangsAt {
						time.Sleep(1200 * time.Millisecond)
						hangsAt = time.Since(start) + 100*time.Millisecond
					}
					return nil
				}}
				take(t, stand, disk, true, lasts, func() {
					if time.Sleep(stand.Elapsed() - time.Since(start)); seed%2 == 1 {
						meddle()
					}
				})
			})
			n.check(t, into)
		})
	}
	return n
}

func TestRunsWithFaultsReplay(t *testing.T) {
	besetRuns(t, false).want(t, "found", "track", "move", "commands", "frames dropped", "searches cut short")
}

func TestRunsWithGapsReplay(t *testing.T) { besetRuns(t, true).want(t, "gaps", "track", "move") }

// facing returns a stand with a 7 that takes a path, if there is one.
func facing(setup simrig.Setup, clock actuator.Clock, path sim.Path) *simrig.Stand {
	stand, card := must.Get(setup.Build(clock, 1)), simrig.NewCard(rand.New(rand.NewPCG(1, 1)), must.Get(mnist.Test())[:1])
	if card.Height, card.Path = 12, path; path != nil {
		stand.Show(card.Target)
	}
	return stand
}

func TestARealTimeRunUnderLoadReplays(t *testing.T) {
	setup, lasts := rig(160, 120), 1500*time.Millisecond
	if *full {
		setup, lasts = rig(640, 480), time.Minute
	}
	wander := sim.Wander(sim.Direction{Pan: 10}, time.Second, 1)
	stand := facing(setup, actuator.RealTime{}, func(at time.Duration) (sim.Direction, bool) {
		place, _ := wander(at)
		return place, at%(12*time.Second) < 8*time.Second
	})
	stand.Loop.Pace = controller.Deadline(time.Now, controller.FrameBudget)
	var load sync.WaitGroup
	busy, relax := context.WithCancel(t.Context())
	for range 2 * runtime.GOMAXPROCS(0) {
		load.Go(func() {
			for !errors.Is(busy.Err(), context.Canceled) {
				rand.Perm(100)
			}
		})
	}
	into, n := folder(t), tally{}
	take(t, stand, into, true, lasts, func() {})
	relax()
	load.Wait()
	n.check(t, into)
	n.want(t, "move")
}

// BenchmarkReplay gives how many times faster than real time 20 s at 640x480 replay, and are only read.
func BenchmarkReplay(b *testing.B) {
	const lasts = 20 * time.Second
	for _, c := range []struct {
		name string
		path sim.Path
	}{{"following", sim.Swing(sim.Direction{Pan: 10}, time.Second)}, {"empty room", nil}} {
		stand, into := facing(rig(640, 480), new(sim.VirtualTime), c.path), record.Folder(b.TempDir())
		stand.CountFixations()
		take(b, stand, into, false, lasts, func() {})
		measure := func(name string, do func()) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					do()
				}
				b.ReportMetric(lasts.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-real-time")
			})
		}
		measure(c.name, func() {
			if outcome, err := rt.Replay(b, os.DirFS(string(into)), replay.Opts{}); err != nil || outcome.First != nil {
				b.Fatal(outcome, err)
			}
		})
		measure(c.name+", reading only", func() {
			reader := must.Get(record.Open(os.DirFS(string(into))))
			defer reader.Close()
			for _, err := reader.Next(); err == nil; _, err = reader.Next() {
			}
		})
	}
}
