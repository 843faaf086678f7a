// Package train makes packs: it shows the networks fresh synthetic displays,
// measures and calibrates the result, and writes the folder.
package train

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
)

// Job is one training.
type Job struct {
	Experiment experiment.Experiment
	Digits     []mnist.Digit // training digits, never test digits
	Corpus     string        // the digits recipe's photographs and fonts; see scene.Load
	Lesson     *Lesson       // the taught recipe's pictures
	Out        string        // the pack's folder
	// Checkpoints names a folder in which they are kept, so that variants share
	// their common stages. If it is empty they go beside Out until success.
	Checkpoints string
	Progress    io.Writer
	// Meter, if set, is told of each stage's progress in place of a bar.
	Meter func(stage string, total int) Meter
	// Review, if set, is shown the finished pack, and returns more files for its
	// folder. More has their kinds, by the same names.
	Review func(*models.Pack) (map[string][]byte, error)
	More   map[string]output.Kind
}

// Meter follows one stage. It is safe for concurrent use.
type Meter interface {
	Add(done int) error
	Describe(text string)
}

func (r *run) meter(stage string, total int) Meter {
	if r.Meter != nil {
		return r.Meter(stage, total)
	}
	return progress.New(r.Progress, stage, total)
}

// run is a job under way.
type run struct {
	Job
	manifest    models.Manifest
	retina      *retina.Retina
	backgrounds []display.Background
	grain       []float32
	closers     []io.Closer // for Run to close when it ends
	saved       []string    // this run's checkpoints
}

// Run trains a pack and writes it. It saves checkpoints as it goes,
// and continues from those of the same settings.
func Run(ctx context.Context, job Job) (err error) {
	r, err := newRun(job)
	if err != nil {
		return err
	}
	defer func() {
		for _, c := range r.closers {
			err = errors.Join(err, c.Close())
		}
	}()
	// Better to hear of an unwritable folder now than after the training.
	folder := Folder{r.Out, r.More}
	if err := cmp.Or(os.MkdirAll(r.Out, 0o777), folder.Check()); err != nil {
		return err
	}
	if err := os.MkdirAll(r.checkpoints(), 0o777); err != nil {
		return err
	}
	pack, err := map[experiment.Recipe]func(context.Context) (*models.Pack, error){
		experiment.Reference: r.reference, experiment.Clutter: r.clutter, experiment.Digits: r.digits, experiment.Taught: r.taught,
	}[job.Experiment.Recipe](ctx)
	if err != nil {
		return err
	}
	files, err := pack.Files()
	if err == nil && r.Review != nil {
		var more map[string][]byte
		more, err = r.Review(pack)
		maps.Copy(files, more)
	}
	if err != nil {
		return err
	}
	if err := folder.save(files); err != nil || r.Checkpoints != "" {
		return err
	}
	return r.removeCheckpoints()
}

func newRun(job Job) (*run, error) {
	e := job.Experiment
	reference := e.Recipe == experiment.Reference
	switch {
	case e.Retina.Kind != e.Recipe.Default().Retina.Kind:
		return nil, fmt.Errorf("recipe %q cannot train a %q retina", e.Recipe, e.Retina.Kind)
	case e.Recipe != experiment.Clutter && e.Decision.Rule != e.Recipe.Default().Decision.Rule:
		return nil, fmt.Errorf("recipe %q needs rule %q", e.Recipe, e.Recipe.Default().Decision.Rule)
	case !reference && e.Train.TrialAndError:
		return nil, fmt.Errorf("trial_and_error needs recipe %q", experiment.Reference)
	case !reference && (e.Retina.Rings < 3 || e.Retina.Rings%2 == 0 || e.Retina.Azimuths%8 != 0 || e.Retina.Azimuths < 24 || e.Retina.Staggered):
		return nil, fmt.Errorf("recipe %q needs an odd number of rings from 3, unstaggered, and a multiple of 8 azimuths from 24", e.Recipe)
	}
	if err := onnxrt.Load(); err != nil {
		return nil, err
	}
	job.Out = resolved(job.Out)
	r := &run{Job: job, manifest: models.Manifest{
		Name: filepath.Base(job.Out), TargetHeight: 20, // MNIST fits its digits into 20 of the 28 pixels
		Retina: e.Retina, Fovea: fovea.DefaultOpts, Decision: e.Decision,
		What:     models.What{Model: models.Model{Input: "fovea", Output: "what"}, Reach: 6, Temperature: 1},
		Where:    models.Where{Model: models.Model{Input: "retina", Output: "where"}},
		Training: map[string]any{"recipe": e.Recipe, "seed": e.Seed, "clutter": e.Clutter, "train": e.Train},
	}}
	if job.More != nil {
		r.manifest.Training[sealedKey] = true
	}
	for label := range 10 {
		r.manifest.Labels = append(r.manifest.Labels, strconv.Itoa(label))
	}
	var err error
	if r.retina, err = retina.New(e.Retina); err != nil {
		return nil, err
	}
	if e.Decision.AnySize() {
		return r, nil
	}
	// Each background yields 32,768 rolled and turned ones; weaving one for every
	// sample would cost more than learning from it.
	rng, weaver := rand.New(rand.NewPCG(e.Seed, streamBackgrounds)), display.NewWeaver(e.Clutter)
	for range min(2048, e.Train.What.Steps+e.Train.Where.Steps) {
		r.backgrounds = append(r.backgrounds, weaver.Draw(rng))
	}
	r.grain = display.Grain(rng, 32*display.Size*display.Size)
	return r, nil
}

// Random streams, far from the step numbers that name the trainer's.
const (
	streamBackgrounds = (1 + iota) << 48
	streamAccuracy
	streamCalibration
	streamScenes
)

func shapeOf(s models.Shaped) nn.Shape {
	c, h, w := s.Shape()
	return nn.Shape{C: c, H: h, W: w}
}

// checkpointEvery is the most work that a kill loses.
const checkpointEvery = 20 * time.Second

// stage is the training of one network.
type stage struct {
	name     string
	net      *nn.Net
	loss     nn.Loss
	schedule nn.Schedule
	// teacher is called once for each goroutine.
	teacher func(*renderer) (nn.Teacher, error)
	// needs lists the settings that shape this stage alone. A checkpoint made
	// under others is not picked up.
	needs []any
	// before, if set, runs ahead of each step.
	before func(step int) error
	// period, if set, is the multiple of steps at which training may resume.
	period int
}

func (r *run) checkpoints() string {
	return cmp.Or(r.Checkpoints, r.Out+".checkpoints")
}

func (r *run) removeCheckpoints() (err error) {
	for _, path := range r.saved {
		err = errors.Join(err, os.Remove(path))
	}
	_ = os.Remove(r.checkpoints()) // stays if it holds other files
	return err
}

// fit trains a stage's network to the end of its schedule.
func (r *run) fit(ctx context.Context, s stage) (err error) {
	if err := r.manifest.Check(); err != nil { // now, rather than after the training
		return err
	}
	e := r.Experiment
	trainer, err := nn.NewTrainer(s.net, s.loss, s.schedule, e.Seed, func() (nn.Teacher, error) {
		renderer, err := r.newRenderer()
		if err != nil {
			return nil, err
		}
		return s.teacher(renderer)
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trainer.Close()) }()

	if r.Lesson != nil {
		s.needs = append(s.needs, r.Lesson.Key)
	}
	settings := sha256.Sum256(fmt.Append(nil, e.Recipe, e.Seed, e.Clutter, e.Train.LensShare, len(r.Digits), s.schedule, s.needs))
	path := filepath.Join(r.checkpoints(), fmt.Sprintf("%s-%x.gob", s.name, settings[:6]))
	r.saved = append(r.saved, path)
	if saved, err := os.ReadFile(path); err == nil {
		if err := trainer.Restore(bytes.NewReader(saved)); err != nil {
			return fmt.Errorf("cannot resume from %s (%w): delete it to train %s afresh", path, err, s.name)
		}
		_, _ = fmt.Fprintf(r.Progress, "%s: resuming at step %d of %d\n", s.name, trainer.Done(), s.schedule.Steps)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if trainer.Done() == s.schedule.Steps {
		return nil
	}

	bar, saved, recent := r.meter(s.name, s.schedule.Steps-trainer.Done()), time.Now(), 0.0
	for steps := 1.0; trainer.Done() < s.schedule.Steps; steps++ {
		if s.before != nil {
			if err := s.before(trainer.Done()); err != nil {
				return err
			}
		}
		loss, err := trainer.Step(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		recent += (loss - recent) / min(steps, 100)
		if trainer.Done()%20 == 0 || trainer.Done() == s.schedule.Steps {
			bar.Describe(fmt.Sprintf("%s, loss %.3f", s.name, recent))
		}
		_ = bar.Add(1)
		if trainer.Done() == s.schedule.Steps || time.Since(saved) > checkpointEvery && trainer.Done()%max(s.period, 1) == 0 {
			if err := output.Edit.Write(path, trainer.Save); err != nil { // anything there has been restored from
				return err
			}
			saved = time.Now()
		}
	}
	return nil
}
