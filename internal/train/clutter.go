package train

import (
	"context"

	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
)

// heldBackShare of the training digits, 5000 of MNIST's, is kept for calibration.
const heldBackShare = 12

// HeldBack splits training digits into those that the clutter recipe learns from
// and those on which it is tuned and calibrated.
func HeldBack(digits []mnist.Digit) (learn, tune []mnist.Digit) {
	cut := len(digits) - (len(digits)+heldBackShare-1)/heldBackShare
	return digits[:cut], digits[cut:]
}

// clutter trains a Where that convolves over rings and azimuths, then a What that
// also says whether and where exactly, and calibrates the belief that joins them.
func (r *run) clutter(ctx context.Context) (*models.Pack, error) {
	m, e := &r.manifest, r.Experiment
	m.What.NoTarget, m.What.OffsetUnit = true, 2
	m.Where.Meaning, m.Where.OffsetUnit = models.Location, 2
	m.Motor = halved(m.Retina.Grid)
	learn, _ := HeldBack(r.Digits)

	whereNet := nn.New(e.Seed, shapeOf(m.Retina),
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, Whiten: true},
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, Stride: 2, RowBias: true},
		nn.Conv{Channels: 32, Kernel: 3, Pad: 1, Wrap: true},
		nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true},
		nn.Conv{Channels: 3, Kernel: 1, RowBias: true, Linear: true})
	err := r.fit(ctx, stage{
		name: "Where", net: whereNet, schedule: e.Train.Where, needs: []any{e.Retina},
		loss: nn.Loss{{Criterion: nn.SoftmaxOrNone, Size: m.Motor.Cells()}, {Criterion: nn.Huber, Size: 2 * m.Motor.Cells()}},
		teacher: func(s *renderer) (nn.Teacher, error) {
			return (&displaySampler{renderer: s, digits: learn}).teachWhere, nil
		},
	})
	if err != nil {
		return nil, err
	}
	where := whereNet.Export(m.Where.Input, m.Where.Output)

	// Two layers at full resolution find the faint edges that a stride would lose.
	whatNet := nn.New(e.Seed, shapeOf(m.Fovea),
		nn.Conv{Channels: 8, Kernel: 3, Whiten: true},
		nn.Conv{Channels: 16, Kernel: 3},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true, Stride: 2, Pad: 1},
		nn.Conv{Channels: 32, Kernel: 3, Norm: true},
		nn.Conv{Channels: 64, Kernel: 3, Norm: true, Stride: 2, Pad: 1},
		nn.Conv{Channels: 64, Kernel: 3, Norm: true},
		nn.Conv{Channels: 128},
		nn.Conv{Channels: m.WhatLen(), Linear: true})
	scouting, err := models.New(*m, whatNet.Export(m.What.Input, m.What.Output), where)
	if err != nil {
		return nil, err
	}
	err = r.fit(ctx, stage{
		name: "What", net: whatNet, schedule: e.Train.What, needs: []any{e.Retina, e.Train.Where},
		loss: nn.Loss{{Criterion: nn.Softmax, Size: len(m.Labels) + 1}, {Criterion: nn.Huber, Size: 2}},
		teacher: func(s *renderer) (nn.Teacher, error) {
			scout, err := scouting.Open(onnxrt.Open)
			if err == nil {
				r.closers = append(r.closers, scout)
			}
			return (&displaySampler{renderer: s, digits: learn, scout: scout}).teachWhat, err
		},
	})
	if err != nil {
		return nil, err
	}
	return r.calibrate(ctx, whatNet.Export(m.What.Input, m.What.Output), where)
}

// halved returns the motor map of a Where with one stride, which leaves every
// second ring and azimuth.
func halved(g retina.Grid) retina.Grid {
	g.Rings, g.Azimuths, g.Growth = (g.Rings+1)/2, g.Azimuths/2, g.Growth*g.Growth
	return g
}
