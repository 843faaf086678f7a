package train

import (
	"context"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/nn"
	"example.org/saccade/internal/scene"
	"example.org/saccade/models"
)

// digits trains a Where that points at any number of digits within an octave of
// sizes, then a What that reads, centres and sizes one, on scenes like real ones.
func (r *run) digits(ctx context.Context) (*models.Pack, error) {
	m, e := &r.manifest, r.Experiment
	// The fovea is wide enough to show the letters on either side of an O or an l.
	m.TargetHeight, m.Fovea = 18, fovea.Opts{Size: 32, Deviation: 0.016, Adaptive: true, Taps: 6}
	m.What.NoTarget, m.What.OffsetUnit, m.What.ZoomUnit = true, 2, 0.2
	m.Where.Meaning, m.Where.OffsetUnit, m.Where.ZoomUnit = models.Targets, 2, 0.25
	m.Motor = halved(m.Retina.Grid)
	learn, tune := HeldBack(r.Digits)
	corpus, err := scene.Load(ctx, r.Corpus, scene.Learn, learn)
	if err != nil {
		return nil, err
	}
	gallery := &gallery{run: r, corpus: corpus}

	whereNet := nn.New(e.Seed, shapeOf(m.Retina),
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, Whiten: true, RowBias: true},
		nn.Conv{Channels: 32, Kernel: 3, Pad: 1, Wrap: true, Stride: 2, RowBias: true},
		nn.Conv{Channels: 32, Kernel: 3, Pad: 1, Wrap: true},
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, RowBias: true},
		nn.Conv{Channels: 4, Kernel: 1, RowBias: true, Linear: true})
	err = gallery.fit(ctx, whereRound, nil, stage{
		name: "Where", net: whereNet, schedule: e.Train.Where, needs: []any{e.Retina},
		loss:    nn.Loss{{Criterion: nn.Sigmoid, Size: m.Motor.Cells()}, {Criterion: nn.Huber, Size: 3 * m.Motor.Cells()}},
		teacher: func(s *studio) (nn.Teacher, error) { return guide{s, gallery}.teachWhere, nil },
	})
	if err != nil {
		return nil, err
	}
	where := whereNet.Export(m.Where.Input, m.Where.Output)

	whatNet := nn.New(e.Seed, shapeOf(m.Fovea),
		nn.Conv{Channels: 16, Kernel: 3, Whiten: true},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true, Stride: 2, Pad: 1},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true},
		nn.Conv{Channels: 64, Kernel: 3, Norm: true, Stride: 2},
		nn.Conv{Channels: 96, Kernel: 3, Norm: true},
		nn.Conv{Channels: 128},
		nn.Conv{Channels: m.WhatLen(), Linear: true})
	soFar := func() (*models.Pack, error) {
		return models.New(*m, whatNet.Export(m.What.Input, m.What.Output), where)
	}
	err = gallery.fit(ctx, whatRound, soFar, stage{
		name: "What", net: whatNet, schedule: e.Train.What, needs: []any{e.Retina, e.Train.Where},
		loss:    nn.Loss{{Criterion: nn.Softmax, Size: len(m.Labels) + 1}, {Criterion: nn.Huber, Size: 3}},
		teacher: func(s *studio) (nn.Teacher, error) { return guide{s, gallery}.teachWhat, nil },
	})
	if err != nil {
		return nil, err
	}
	if corpus, err = scene.Load(ctx, r.Corpus, scene.Tune, tune); err != nil {
		return nil, err
	}
	return r.calibrateScan(ctx, corpus, soFar)
}
