package train

import (
	"context"
	"math"
	"math/rand/v2"

	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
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
