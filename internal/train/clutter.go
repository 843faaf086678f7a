package train

import (
	"context"
	"image"
	"math"
	"math/rand/v2"

	"example.org/saccade/camera"
	"example.org/saccade/internal/sim/display"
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

// emptyShare of the displays on which Where and the belief are fitted hold no digit.
const emptyShare = 0.1

// displaySampler draws the clutter recipe's examples.
type displaySampler struct {
	*renderer
	digits    []mnist.Digit
	scout     *models.Eye // a trained Where, for teaching What
	distorted [mnist.Side * mnist.Side]byte
}

// draw returns digits that are mostly faint, since clear ones teach little.
func (t *displaySampler) draw(rng *rand.Rand, count int) []display.Target {
	condition := display.Condition{
		Contrast: 0.27 + 0.5*math.Pow(rng.Float64(), 1.7), Eccentricity: 44 * math.Pow(rng.Float64(), 0.7), Targets: count,
	}
	if rng.Float64() < 0.03 {
		condition.Contrast = 0.7 + 0.3*rng.Float64()
	}
	if rng.Float64() < 0.05 {
		condition.Eccentricity = 44 + (display.MaxEccentricity-44)*rng.Float64()
	}
	return condition.Draw(rng, t.digits)
}

func (t *displaySampler) teachWhat(rng *rand.Rand, progress float64, e nn.Example) error {
	const lureShare, offsetWeight = 0.26, 0.1
	what, none := t.run.manifest.What, len(t.run.manifest.Labels)
	fill(e.Weight[:none+1], 1)
	t.arrange(rng, nil)
	if share := rng.Float64(); share < lureShare/4 || share < lureShare && t.scene.Lens.Blur > 0 {
		at, err := t.lure(rng)
		t.readFovea(e.Input, at)
		e.Target[none] = 1
		return err
	}
	count := 1
	if rng.Float64() < 0.05 {
		count = 3 // neighbours at the fovea's edge
	}
	t.scene.Targets = t.draw(rng, count)
	target := &t.scene.Targets[0]
	if rng.Float64() < 0.8-0.5*progress {
		mnist.Distort(rng, &t.distorted, target.Ink)
		target.Ink = &t.distorted
	}
	// Mostly where a saccade lands; some at the edge of the reach; some beyond it.
	miss := 1.5 * math.Hypot(rng.NormFloat64(), rng.NormFloat64())
	if p := rng.Float64(); p < 0.08 {
		miss = what.Reach * (1.25 + 1.9*rng.Float64())
	} else if p < 0.25 {
		miss = what.Reach * (0.4 + 0.9*rng.Float64())
	}
	offset := aside(rng, miss)
	t.readFovea(e.Input, target.Centre.Sub(offset))
	covered := float32(what.Covers(math.Hypot(float64(offset.X), float64(offset.Y))))
	e.Target[target.Label], e.Target[none] = covered, 1-covered
	if miss < 1.5*what.Reach {
		e.Target[none+1], e.Target[none+2] = float32(float64(offset.X)/what.OffsetUnit), float32(float64(offset.Y)/what.OffsetUnit)
		fill(e.Weight[none+1:], offsetWeight)
	}
	return nil
}

// lure returns a place in an empty display that What should reject: mostly one to
// which Where would lead the fovea. Without a lens those are easy, and not worth
// the cost of asking.
func (t *displaySampler) lure(rng *rand.Rand) (image.Point, error) {
	if t.scene.Lens.Blur == 0 || rng.Float64() < 0.15 {
		return centre.Add(aside(rng, 58*math.Sqrt(rng.Float64()))), nil
	}
	t.painter.Paint(t.picture, display.Bounds, &t.scene)
	g, err := t.scout.Fixate(&t.frame, gazeAt(centre))
	if err == nil {
		err = t.scout.Survey(&t.frame)
	}
	if err != nil {
		return image.Point{}, err
	}
	peak := g.Peaks[min(int(2*rng.ExpFloat64()), len(g.Peaks)-1)]
	return centre.Add(nearest(peak.Offset)).Add(aside(rng, 2*rng.Float64())), nil
}

func (t *displaySampler) teachWhere(rng *rand.Rand, _ float64, e nn.Example) error {
	motor := t.run.manifest.Motor
	targets, gaze := t.draw(rng, 1), centre
	if p := rng.Float64(); p < 0.05 {
		gaze = targets[0].Centre.Add(aside(rng, 10*rng.Float64()))
	} else if p < 0.55 {
		gaze = centre.Add(aside(rng, 48*math.Sqrt(rng.Float64())))
	}
	if rng.Float64() < emptyShare {
		targets = nil
	}
	t.arrange(rng, targets)
	t.readRetina(e.Input, gaze)
	cells := motor.Cells()
	fill(e.Weight[:cells], 1)
	if targets == nil {
		return nil
	}
	offset := gazeAt(gaze).To(gazeAt(targets[0].Centre))
	for _, share := range motor.Around(offset) {
		if share.Weight > 0 {
			e.Target[share.Cell] = float32(share.Weight)
			teachOffset(e, &t.run.manifest, share, offset)
		}
	}
	return nil
}

// teachOffset sets the two outputs by which one of Where's cells points at a target.
func teachOffset(e nn.Example, m *models.Manifest, share retina.Share, offset camera.Offset) {
	const offsetWeight = 0.3
	cells, cell, axis := m.Motor.Cells(), m.Motor.Offset(share.Cell), retina.Polar(1, m.Motor.Angle(share.Cell))
	dx, dy := (offset.X-cell.X)/m.Where.OffsetUnit, (offset.Y-cell.Y)/m.Where.OffsetUnit
	e.Target[cells+share.Cell], e.Target[2*cells+share.Cell] = float32(dx*axis.X+dy*axis.Y), float32(dx*axis.Y-dy*axis.X)
	weight := float32(offsetWeight * math.Sqrt(share.Weight))
	e.Weight[cells+share.Cell], e.Weight[2*cells+share.Cell] = weight, weight
}
