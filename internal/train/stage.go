package train

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/train/nn"
)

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
