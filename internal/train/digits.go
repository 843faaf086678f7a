package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
)

var (
	whereRound = round{steps: 100, examplesPerScene: 8, emptyEvery: 3}
	whatRound  = round{steps: 200, examplesPerScene: 13, emptyEvery: 5, mined: math.MaxInt, saccades: 150}
)

// digits trains both networks for the scan rule, on scenes like real ones.
func (r *run) digits(ctx context.Context) (*models.Pack, error) {
	m := &r.manifest
	// The fovea is wide enough to show the letters on either side of an O or an l.
	m.TargetHeight, m.Fovea = 18, fovea.Opts{Size: 32, Deviation: 0.016, Adaptive: true, Taps: 6}
	r.scanned()
	learn, tune := HeldBack(r.Digits)
	corpus, err := scene.Load(ctx, r.Corpus, scene.Learn, learn)
	if err != nil {
		return nil, err
	}
	pool := &scenePool{run: r, paint: corpus.Practice, corrected: 0.05}
	where, err := pool.fitWhere(ctx, whereRound, nil)
	if err != nil {
		return nil, err
	}
	what, err := pool.fitWhat(ctx, whatRound, where, fineWhat)
	if err != nil {
		return nil, err
	}
	if corpus, err = scene.Load(ctx, r.Corpus, scene.Tune, tune); err != nil {
		return nil, err
	}
	return r.calibrateScan(ctx, what, where, scanCalibration{
		fits: 2, budget: m.Decision.MaxSaccades, empty: corpus.Empty, falseScenes: 0.03,
		leastFound: 0.1, // under a half, as the odds are fitted for a world with far fewer digits than the scenes have
		mixed: []sceneFunc{
			corpus.Card, corpus.Empty, corpus.Card, corpus.Monitor,
			func(rng *rand.Rand, _ int) scene.Scene { return corpus.Practice(rng, false) },
		},
	})
}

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
