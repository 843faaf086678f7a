package train

import (
	"context"
	"slices"

	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
)

// What's layers, all but the last. The quick ones learn three times as fast, and the
// fine ones see more once they have had the time.
var (
	fineWhat = []nn.Layer{
		nn.Conv{Channels: 16, Kernel: 3, Whiten: true},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true, Stride: 2, Pad: 1},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true},
		nn.Conv{Channels: 64, Kernel: 3, Norm: true, Stride: 2},
		nn.Conv{Channels: 96, Kernel: 3, Norm: true},
		nn.Conv{Channels: 128},
	}
	quickWhat = []nn.Layer{
		nn.Conv{Channels: 32, Kernel: 4, Stride: 2, Whiten: true},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true, Stride: 2},
		nn.Conv{Channels: 64, Kernel: 3, Norm: true},
		nn.Conv{Channels: 64, Kernel: 3, Norm: true},
		nn.Conv{Channels: 128},
	}
)

// scanned sets up the manifest for the scan rule.
func (r *run) scanned() {
	m := &r.manifest
	m.What.NoTarget, m.What.OffsetUnit, m.What.ZoomUnit = true, 2, 0.2
	m.Where.Meaning, m.Where.OffsetUnit, m.Where.ZoomUnit = models.Targets, 2, 0.25
	m.Motor = halved(m.Retina.Grid)
}

// fitWhere trains a Where that points at any number of targets within an octave of
// sizes. With pack, which makes one of the network so far, it mines its mistakes.
func (g *scenePool) fitWhere(ctx context.Context, each round, pack func(where []byte) (*models.Pack, error)) ([]byte, error) {
	m, e := &g.run.manifest, g.run.Experiment
	net := nn.New(e.Seed, shapeOf(m.Retina),
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, Whiten: true, RowBias: true},
		nn.Conv{Channels: 32, Kernel: 3, Pad: 1, Wrap: true, Stride: 2, RowBias: true},
		nn.Conv{Channels: 32, Kernel: 3, Pad: 1, Wrap: true},
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, RowBias: true},
		nn.Conv{Channels: 4, Kernel: 1, RowBias: true, Linear: true})
	var soFar func() (*models.Pack, error)
	if pack != nil {
		soFar = func() (*models.Pack, error) { return pack(net.Export(m.Where.Input, m.Where.Output)) }
	}
	err := g.fit(ctx, each, soFar, stage{
		name: "Where", net: net, schedule: e.Train.Where, needs: []any{e.Retina},
		loss:    nn.Loss{{Criterion: nn.Sigmoid, Size: m.Motor.Cells()}, {Criterion: nn.Huber, Size: 3 * m.Motor.Cells()}},
		teacher: func(s *renderer) (nn.Teacher, error) { return sceneSampler{s, g}.teachWhere, nil },
	})
	return net.Export(m.Where.Input, m.Where.Output), err
}

// fitWhat trains a What that reads, centres and sizes a target, and rejects what
// Where mistakes for one.
func (g *scenePool) fitWhat(ctx context.Context, each round, where []byte, layers []nn.Layer) ([]byte, error) {
	m, e := &g.run.manifest, g.run.Experiment
	net := nn.New(e.Seed, shapeOf(m.Fovea), append(slices.Clip(layers), nn.Conv{Channels: m.WhatLen(), Linear: true})...)
	soFar := func() (*models.Pack, error) { return models.New(*m, net.Export(m.What.Input, m.What.Output), where) }
	err := g.fit(ctx, each, soFar, stage{
		name: "What", net: net, schedule: e.Train.What, needs: []any{e.Retina, e.Train.Where},
		loss:    nn.Loss{{Criterion: nn.Softmax, Size: len(m.Labels) + 1}, {Criterion: nn.Huber, Size: 3}},
		teacher: func(s *renderer) (nn.Teacher, error) { return sceneSampler{s, g}.teachWhat, nil },
	})
	return net.Export(m.What.Input, m.What.Output), err
}
