package train

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
)

// paperTraining is the distribution of displays on which the paper trains.
var paperTraining = display.Condition{Contrast: display.Varied, Eccentricity: display.Varied}

// reference follows the paper: What, its accuracy map, then Where.
func (r *run) reference(ctx context.Context) (*models.Pack, error) {
	m, e := &r.manifest, r.Experiment
	m.Motor, m.Where.Meaning = m.Retina.Grid, models.Accuracy

	leNet := nn.New(e.Seed, shapeOf(m.Fovea),
		nn.Conv{Channels: 20, Kernel: 5}, nn.MaxPool{},
		nn.Conv{Channels: 50, Kernel: 5}, nn.MaxPool{},
		nn.Conv{Channels: 500}, nn.Conv{Channels: m.WhatLen(), Linear: true})
	err := r.fit(ctx, stage{
		name: "What", net: leNet, loss: nn.Loss{{Criterion: nn.Softmax, Size: m.WhatLen()}}, schedule: e.Train.What,
		teacher: func(s *renderer) (nn.Teacher, error) { return s.teachShifted, nil },
	})
	if err != nil {
		return nil, err
	}
	what := leNet.Export(m.What.Input, m.What.Output)

	where := stage{
		name: "Where", loss: nn.Loss{{Criterion: nn.Sigmoid, Size: m.WhereLen()}}, schedule: e.Train.Where,
		needs: []any{e.Retina, e.Train},
		net: nn.New(e.Seed, shapeOf(m.Retina),
			nn.Conv{Channels: 1000, Norm: true}, nn.Conv{Channels: 1000, Norm: true},
			nn.Conv{Channels: m.WhereLen(), Linear: true}),
	}
	if e.Train.TrialAndError {
		err = r.fitByTrialAndError(ctx, where, what)
	} else {
		err = r.fitToAccuracyMap(ctx, where, what)
	}
	if err != nil {
		return nil, err
	}
	return models.New(*m, what, where.net.Export(m.Where.Input, m.Where.Output))
}

// teachShifted shows What digits ever further off centre (eq. 1), which also
// teaches it to be unsure when it is off target.
func (s *renderer) teachShifted(rng *rand.Rand, progress float64, e nn.Example) error {
	const finalDeviation = 15
	s.arrange(rng, paperTraining.Draw(rng, s.run.Digits))
	target := s.scene.Targets[0]
	shift := min(math.Abs(rng.NormFloat64())*finalDeviation*progress, mapReach)
	s.readFovea(e.Input, target.Centre.Add(aside(rng, shift)))
	e.Target[target.Label] = 1
	fill(e.Weight, 1)
	return nil
}

const (
	// mapReach is the largest shift at which the fovea still overlaps the digit's box.
	mapReach = 27
	mapSide  = 2*mapReach + 1
	chance   = 0.1
)

// critic is a trained What that says whether a saccade succeeded.
type critic struct {
	*renderer
	what *models.Network
}

func newCritic(s *renderer, what []byte) (critic, error) {
	m := &s.run.manifest
	network, err := m.What.Open(onnxrt.Open, what, m.Fovea, m.WhatLen())
	return critic{s, network}, err
}

func (c critic) Close() error { return c.what.Close() }

// success is 1 if What reads the renderer's digit correctly from a gaze, else 0.
func (c critic) success(at image.Point) (float32, error) {
	c.readFovea(c.what.Input, at)
	if err := c.what.Run(); err != nil || c.what.Output[c.scene.Targets[0].Label] != slices.Max(c.what.Output) {
		return 0, err
	}
	return 1, nil
}

// fitToAccuracyMap trains Where on the accuracy that each saccade would give on
// average (eq. 10).
func (r *run) fitToAccuracyMap(ctx context.Context, where stage, what []byte) error {
	accuracy, err := r.accuracyMap(ctx, what)
	if err != nil {
		return err
	}
	kernels, err := motorKernels(ctx, r.manifest.Retina)
	if err != nil {
		return err
	}
	var known sync.Map // from the digit's offset to the motor map
	where.teacher = func(s *renderer) (nn.Teacher, error) {
		return func(rng *rand.Rand, _ float64, e nn.Example) error {
			s.arrange(rng, paperTraining.Draw(rng, r.Digits))
			s.readRetina(e.Input, centre)
			offset := s.scene.Targets[0].Centre.Sub(centre)
			target, ok := known.Load(offset)
			if !ok {
				target = motorMap(kernels, r.manifest.Retina.Size, accuracy, offset)
				known.Store(offset, target)
			}
			copy(e.Target, target.([]float32))
			fill(e.Weight, 1)
			return nil
		}, nil
	}
	return r.fit(ctx, where)
}

// accuracyMap measures by how much What beats chance at each shift of the gaze
// from the digit.
func (r *run) accuracyMap(ctx context.Context, what []byte) ([]float64, error) {
	accuracy, bar := make([]float64, mapSide*mapSide), progress.New(r.Progress, "accuracy map", mapSide)
	open := func() (critic, error) {
		s, err := r.newRenderer()
		if err != nil {
			return critic{}, err
		}
		return newCritic(s, what)
	}
	err := parallel.With(ctx, mapSide, open, critic.Close, func(c critic, row int) error {
		rng, samples := rand.New(rand.NewPCG(r.Experiment.Seed, streamAccuracy+uint64(row))), r.Experiment.Train.Samples
		for i := range mapSide * samples {
			c.arrange(rng, paperTraining.Draw(rng, r.Digits))
			success, err := c.success(c.scene.Targets[0].Centre.Add(image.Pt(i/samples-mapReach, row-mapReach)))
			if err != nil {
				return err
			}
			accuracy[row*mapSide+i/samples] += (float64(success) - chance) / float64(samples)
		}
		return bar.Add(1)
	})
	return accuracy, err
}

// motorKernels returns the area that each motor cell stands for: the energy of
// its filters, scaled to sum 1.
func motorKernels(ctx context.Context, o retina.Opts) ([][]float64, error) {
	kernels := make([][]float64, o.Cells())
	err := parallel.Each(ctx, o.Rings, func(_, ring int) error {
		formula := retina.NewFormula(o)
		for cell := ring * o.Azimuths; cell < (ring+1)*o.Azimuths; cell++ {
			kernel := make([]float64, o.Size*o.Size)
			for _, filter := range formula.Filters(cell) {
				floats.Mul(filter, filter)
				floats.Add(kernel, filter)
			}
			floats.Scale(1/floats.Sum(kernel), kernel)
			kernels[cell] = kernel
		}
		return nil
	})
	return kernels, err
}

// motorMap projects the accuracy map, moved onto a digit, on the kernels.
func motorMap(kernels [][]float64, size int, accuracy []float64, digit image.Point) []float32 {
	corner := digit.Add(image.Pt(size/2-mapReach, size/2-mapReach))
	area := image.Rect(0, 0, mapSide, mapSide).Add(corner).Intersect(image.Rect(0, 0, size, size))
	values := make([]float32, len(kernels))
	for cell, kernel := range kernels {
		sum := chance
		for y := area.Min.Y; y < area.Max.Y; y++ {
			sum += floats.Dot(kernel[y*size+area.Min.X:][:area.Dx()], accuracy[(y-corner.Y)*mapSide+area.Min.X-corner.X:][:area.Dx()])
		}
		values[cell] = float32(sum)
	}
	return values
}

const (
	// actorPeriod is how many steps pass before the actors take on what Where has learnt.
	actorPeriod = 100
	// exploration is the share of saccades that go to a random cell.
	exploration = 0.5
)

// actor makes saccades with a recent copy of Where, and has the critic judge them.
type actor struct {
	critic
	where *models.Network
}

// fitByTrialAndError trains Where on one saccade a display and whether What was
// then right (eq. 9). It is never told where the digit is.
func (r *run) fitByTrialAndError(ctx context.Context, where stage, what []byte) error {
	m := &r.manifest
	var actors []*actor
	where.teacher = func(s *renderer) (nn.Teacher, error) {
		critic, err := newCritic(s, what)
		if err != nil {
			return nil, err
		}
		a := &actor{critic: critic}
		actors, r.closers = append(actors, a), append(r.closers, a)
		return a.teach, nil
	}
	where.period = actorPeriod
	where.before = func(step int) error {
		if step%actorPeriod != 0 {
			return nil
		}
		model := where.net.Export(m.Where.Input, m.Where.Output)
		for _, a := range actors {
			network, err := m.Where.Open(onnxrt.Open, model, m.Retina, m.WhereLen())
			if err := errors.Join(err, a.adopt(network)); err != nil {
				return err
			}
		}
		return nil
	}
	return r.fit(ctx, where)
}

func (a *actor) Close() error { return errors.Join(a.what.Close(), a.adopt(nil)) }

// adopt replaces the actor's copy of Where.
func (a *actor) adopt(where *models.Network) (err error) {
	if a.where != nil {
		err = a.where.Close()
	}
	a.where = where
	return err
}

func (a *actor) teach(rng *rand.Rand, _ float64, e nn.Example) (err error) {
	a.arrange(rng, paperTraining.Draw(rng, a.run.Digits))
	a.readRetina(e.Input, centre)
	cell := rng.IntN(len(e.Target))
	if rng.Float64() >= exploration {
		copy(a.where.Input, e.Input)
		if err := a.where.Run(); err != nil {
			return err
		}
		cell = slices.Index(a.where.Output, slices.Max(a.where.Output))
	}
	e.Weight[cell] = 1
	e.Target[cell], err = a.success(centre.Add(nearest(a.run.manifest.Motor.Offset(cell))))
	return err
}
