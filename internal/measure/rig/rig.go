// Package rig puts the controller on a simulated rig, and measures how it
// calibrates, aims, pursues, explores and fails, beside simpler controllers.
package rig

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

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
