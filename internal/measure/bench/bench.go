// Package bench times fixations and searches against their baselines, on one
// thread and in one run, so that the ratios carry over to other machines.
package bench

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/measure/scenes"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// Timing is one row of the result.
type Timing struct {
	Event       string   `json:"event"`
	Name        string   `json:"name"`
	Micros      float64  `json:"micros"`
	Allocations *float64 `json:"allocations,omitempty"`
	Baseline    string   `json:"baseline,omitempty"`
	Speedup     float64  `json:"speedup,omitempty"`
}

func (t Timing) String() string {
	line := fmt.Sprintf("%-36s %9.1f µs", events.Printable(t.Name), t.Micros)
	if t.Allocations != nil {
		line += fmt.Sprintf("  %g allocations", *t.Allocations)
	}
	if t.Speedup >= 1 {
		line += fmt.Sprintf("  %.1fx faster than %s", t.Speedup, t.Baseline)
	} else if t.Baseline != "" {
		line += fmt.Sprintf("  %.2fx as long as %s", 1/t.Speedup, t.Baseline)
	}
	return strings.TrimSpace(line)
}

// task is something to time. Each call of run takes the next display.
type task struct {
	name, baseline string // a baseline comes before the tasks that name it
	run            func(display int) error
	// whole, if set, makes each round go over all displays, as searches differ in length.
	whole bool
}

// measure gives each task its turn in every round, so that a busy spell of the
// machine hits them alike, and takes the median round.
func measure(ctx context.Context, tasks []task, rounds, displays int) ([]Timing, error) {
	const turn = 30 * time.Millisecond
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	micros, allocations := make([][]float64, len(tasks)), make([][]float64, len(tasks))
	for range rounds {
		for i, t := range tasks {
			// The task before has emptied the caches.
			for warm := range 2 {
				if err := t.run(warm); err != nil {
					return nil, fmt.Errorf("%s: %w", t.name, err)
				}
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			calls, start := 0, time.Now()
			for ; time.Since(start) < turn || t.whole && calls%displays != 0; calls++ {
				if err := t.run(calls % displays); err != nil {
					return nil, fmt.Errorf("%s: %w", t.name, err)
				}
			}
			took := time.Since(start)
			runtime.ReadMemStats(&after)
			micros[i] = append(micros[i], took.Seconds()*1e6/float64(calls))
			allocations[i] = append(allocations[i], float64(after.Mallocs-before.Mallocs)/float64(calls))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	var timings []Timing
	latest := map[string]float64{} // two packs may share a name
	for i, t := range tasks {
		timing := Timing{"timing", t.name, events.Round(numeric.Median(micros[i]), 1), new(events.Round(numeric.Median(allocations[i]), 2)), t.baseline, 0}
		timing.Speedup, latest[t.name] = events.Round(latest[t.baseline]/numeric.Median(micros[i]), 2), numeric.Median(micros[i])
		timings = append(timings, timing)
	}
	return timings, nil
}

// The names of the rows.
const (
	densePyramid = "the dense pyramid, 640x480"
	empty        = "ruling 640x480 empty"
	card, card4K = "finding a card, 640x480", "finding it at 3840x2160"
	following    = "following, per 640x480 frame"
)

// stopwatch collects microseconds by name.
type stopwatch map[string][]float64

func (s stopwatch) add(name string, took time.Duration) {
	s[name] = append(s[name], took.Seconds()*1e6)
}

func (s stopwatch) time(name string, do func() error) error {
	start := time.Now()
	err := do()
	s.add(name, time.Since(start))
	return err
}

// Scenes times searching and following in BGR frames, against the same What run
// densely. Each round has new pictures, and each figure is their median.
func Scenes(ctx context.Context, pack *models.Pack, corpus *scene.Corpus, rounds int) (_ []Timing, err error) {
	const picturesPerRound = 11
	pyramid, err := scenes.NewPyramid(pack, scene.FrameSize)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, pyramid.Close()) }()
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, controller.DefaultOpts(new(pack.Manifest())))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, seeker.Eye().Close()) }()
	watch := stopwatch{}
	search := func(name string, s scene.Scene) error {
		frame := inColour(s.Picture)
		return watch.time(name, func() error { _, err := seeker.Picture(&frame); return err })
	}
	for i := range rounds * picturesPerRound {
		rng := func() *rand.Rand { return rand.New(rand.NewPCG(1, uint64(i))) }
		err := errors.Join(ctx.Err(), watch.time(densePyramid, pyramid.RunNetworks),
			search(empty, corpus.Empty(rng(), i)),
			search(card, corpus.Card(rng(), i)),
			search(card4K, corpus.CardAt(rng(), i, image.Pt(3840, 2160))),
			follow(ctx, seeker, corpus.Film(rng(), i, true), watch))
		if err != nil {
			return nil, err
		}
	}
	var timings []Timing
	baselines := map[string]string{empty: densePyramid, card: densePyramid, card4K: card, following: densePyramid}
	for _, name := range []string{densePyramid, empty, card, card4K, following} {
		if watch[name] == nil { // no card was followed
			continue
		}
		t := Timing{Event: "timing", Name: name, Micros: events.Round(numeric.Median(watch[name]), 1), Baseline: baselines[name]}
		if t.Baseline != "" {
			t.Speedup = events.Round(numeric.Median(watch[t.Baseline])/t.Micros, 2)
		}
		timings = append(timings, t)
	}
	return timings, nil
}

// follow adds the mean time of a short film's followed frames.
func follow(ctx context.Context, seeker *controller.Seeker, film func(int) scene.Scene, watch stopwatch) error {
	var frames []camera.Frame
	for i := range 12 {
		frames = append(frames, inColour(film(i).Picture))
	}
	var total, count time.Duration
	timed := controller.On(func(s *controller.Sighting) error {
		if !s.Lost {
			total, count = total+s.Computed, count+1
		}
		return nil
	})
	err := (&controller.Loop{
		Seeker: seeker, Source: &footage.Player{Length: len(frames), Frame: func(i int) camera.Frame { return frames[i] }},
		Observers: []controller.Observer{timed},
	}).Run(ctx)
	if count > 0 {
		watch.add(following, total/count)
	}
	return err
}

// inColour returns a picture as a colour camera would deliver it.
func inColour(picture *image.Gray) camera.Frame {
	return camera.FromImage(new(camera.FromGray(picture)).RGBA())
}
