// Package rig puts the controller on a simulated rig, and measures how it
// calibrates, aims, pursues, explores and fails, beside simpler controllers.
package rig

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
)

// Parts names the measurements, in the order in which they run.
var Parts = []string{"calibration", "aim", "pursuit", "exploration", "faults"}

// Job is some of them, on one kind of rig.
type Job struct {
	Parts  []string
	Spec   sim.Spec
	World  *sim.Panorama
	Pack   *models.Pack
	Opts   controller.Opts
	Digits []mnist.Digit
	Seed   uint64
	// Trials is that of exploration. Aiming gets a third as many, and faults ten thirds.
	Trials   int
	Progress io.Writer
	Report   func(Figure) error

	setup   simrig.Setup // as calibrated
	figures []Figure
}

// Figure is one row of the result.
type Figure struct {
	Event string  `json:"event"`
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

func (f Figure) String() string { return fmt.Sprintf("%-66s %8g %s", f.Name, f.Value, f.Unit) }

// Run calibrates the rig, and measures it with the result.
func Run(ctx context.Context, j Job) (err error) {
	if j.setup, _, err = Calibrated(ctx, simrig.Known(j.Spec, j.World), j.Seed); err != nil {
		return err
	}
	for i, part := range []func(context.Context) error{j.calibration, j.aim, j.pursuit, j.exploration, j.faults} {
		if j.figures = nil; slices.Contains(j.Parts, Parts[i]) {
			err = part(ctx)
		}
		for _, f := range j.figures {
			if err == nil {
				err = j.Report(f)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) note(name string, value float64, unit string) {
	j.figures = append(j.figures, Figure{"figure", name, events.Round(value, 2), unit})
}

func (j *Job) count(name string, hits, tries int) {
	j.note(name, float64(hits), fmt.Sprintf("of %d", tries))
}

// rng returns the random numbers of one trial, which every controller gets alike.
func (j *Job) rng(part string, trial int) *rand.Rand {
	return rand.New(rand.NewPCG(j.Seed, uint64(slices.Index(Parts, part))<<32+uint64(trial)))
}

// each runs trials on all cores, and returns their outcomes.
func each[T any](ctx context.Context, j *Job, name string, trials int, run func(*controller.Seeker, int) (T, error)) ([]T, error) {
	return seekers.Trials(ctx, j.Pack, j.Opts, j.Progress, name, trials, run)
}

// centred is how near the head must come to a target, in degrees.
const centred = 1.5

// run is one trial on virtual time, which keeps a record of how far the head is
// from the target.
type run struct {
	*simrig.Stand
	target simrig.Exhibit
	until  time.Duration // when the source ends
	errors []float64     // in degrees, one a millisecond

	// Computing is charged at so many times what it takes here.
	slowdown float64
	since    time.Time
	source   camera.Source
}

func newRun(s simrig.Setup, seed uint64, target simrig.Exhibit, until time.Duration) (*run, error) {
	stand, err := s.Build(new(sim.VirtualTime), seed)
	if err != nil {
		return nil, err
	}
	stand.Show(target.Target)
	return &run{Stand: stand, target: target, until: until, slowdown: 1, source: stand.Loop.Source}, nil
}

// loop runs the controller until the trial's end.
func (r *run) loop(ctx context.Context, seeker *controller.Seeker) error {
	deadline := controller.Deadline(r.Clock.Now, controller.FrameBudget)
	r.Loop.Seeker, r.Loop.Source, r.since = seeker, r, time.Now()
	r.Loop.Pace = func(fixations int) bool { r.charge(); return deadline(fixations) }
	if r.Loop.Rig.Head != nil {
		r.Loop.Rig.Head = chargedHead{r.Head, r}
	}
	return r.Loop.Run(ctx)
}

// charge lets the time that has been spent computing pass on the rig.
func (r *run) charge() {
	r.Clock.Sleep(time.Duration(r.slowdown * float64(time.Since(r.since))))
	r.since = time.Now()
}

type chargedHead struct {
	*actuator.Head
	run *run
}

func (h chargedHead) Pursue(c actuator.Course) error {
	h.run.charge()
	return h.Head.Pursue(c)
}

// Next implements camera.Source.
func (r *run) Next(ctx context.Context) (camera.Frame, error) {
	r.charge()
	defer func() { r.since = time.Now() }()
	if r.record(); r.Elapsed() >= r.until {
		return camera.Frame{}, io.EOF
	}
	return r.source.Next(ctx)
}

func (r *run) record() {
	for at := time.Duration(len(r.errors)) * time.Millisecond; at < min(r.Elapsed(), r.until); at += time.Millisecond {
		target, _ := r.target.Path(at)
		r.errors = append(r.errors, r.Pose(at).Angle(target))
	}
}

// settled returns the time from which the head stayed centred, or infinity if that
// was not long enough before the end to tell.
func (r *run) settled() (seconds float64) {
	const stays = 300
	first := len(r.errors)
	for first > 0 && r.errors[first-1] <= centred {
		first--
	}
	if len(r.errors)-first < stays {
		return math.Inf(1)
	}
	return float64(first) / 1000
}

func rms(values []float64) float64 { return floats.Norm(values, 2) / math.Sqrt(float64(len(values))) }

// observe has a function told of each of the loop's events of one type.
func (r *run) observe[E controller.Event](see func(E)) {
	r.Loop.Observers = append(r.Loop.Observers, controller.On(func(e E) error { see(e); return nil }))
}
