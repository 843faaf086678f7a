// Package bench times fixations and searches against their baselines, on one
// thread and in one run, so that the ratios carry over to other machines.
package bench

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/numeric"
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
