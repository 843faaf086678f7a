package train

import (
	"context"
	"image"
	"math"
	"math/rand/v2"

	"example.org/saccade/internal/display"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/internal/nn"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

// heldBackShare of the training digits, 5000 of MNIST's, is kept for calibration.
const heldBackShare = 12

// emptyShare of the displays on which Where and the belief are fitted hold no digit.
const emptyShare = 0.1

// HeldBack splits training digits into those that the clutter recipe learns from
// and those on which it is tuned and calibrated.
func HeldBack(digits []mnist.Digit) (learn, tune []mnist.Digit) {
	cut := len(digits) - (len(digits)+heldBackShare-1)/heldBackShare
	return digits[:cut], digits[cut:]
}

// clutter trains a What that also says whether and where, a Where that
// convolves over rings and azimuths, and calibrates the belief that joins them.
func (r *run) clutter(ctx context.Context) (*models.Pack, error) {
	m := &r.manifest
	what, where := r.clutterStages()
	for _, s := range []stage{what, where} {
		if err := r.fit(ctx, s); err != nil {
			return nil, err
		}
	}
	return r.calibrate(ctx, what.net.Export(m.What.Input, m.What.Output), where.net.Export(m.Where.Input, m.Where.Output))
}

func (r *run) clutterStages() (what, where stage) {
	m, e := &r.manifest, r.Experiment
	m.What.NoTarget, m.What.OffsetUnit = true, 2
	m.Where.Meaning, m.Where.OffsetUnit = models.Location, 2
	// Where's one stride leaves every second ring and azimuth.
	m.Motor = m.Retina.Grid
	m.Motor.Rings, m.Motor.Azimuths, m.Motor.Growth = (m.Retina.Rings+1)/2, m.Retina.Azimuths/2, m.Retina.Growth*m.Retina.Growth
	learn, _ := HeldBack(r.Digits)

	what = stage{
		name: "What", schedule: e.Train.What,
		net: nn.New(e.Seed, shapeOf(m.Fovea),
			nn.Conv{Channels: 32, Kernel: 5, Stride: 2, Pad: 2},
			nn.Conv{Channels: 32, Kernel: 3},
			nn.Conv{Channels: 64, Kernel: 3, Stride: 2, Pad: 1},
			nn.Conv{Channels: 64, Kernel: 3},
			nn.Conv{Channels: 128},
			nn.Conv{Channels: m.WhatLen(), Linear: true}),
		loss:    nn.Loss{{Criterion: nn.Softmax, Size: len(m.Labels) + 1}, {Criterion: nn.Huber, Size: 2}},
		teacher: func(s *studio) (nn.Teacher, error) { return (&tutor{studio: s, digits: learn}).teachWhat, nil },
	}
	where = stage{
		name: "Where", schedule: e.Train.Where, needs: []any{e.Retina},
		net: nn.New(e.Seed, shapeOf(m.Retina),
			nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true},
			nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true, Stride: 2, RowBias: true},
			nn.Conv{Channels: 32, Kernel: 3, Pad: 1, Wrap: true},
			nn.Conv{Channels: 16, Kernel: 3, Pad: 1, Wrap: true},
			nn.Conv{Channels: 3, Kernel: 1, RowBias: true, Linear: true}),
		loss:    nn.Loss{{Criterion: nn.SoftmaxOrNone, Size: m.Motor.Cells()}, {Criterion: nn.Huber, Size: 2 * m.Motor.Cells()}},
		teacher: func(s *studio) (nn.Teacher, error) { return (&tutor{studio: s, digits: learn}).teachWhere, nil },
	}
	return what, where
}

// tutor draws the clutter recipe's examples.
type tutor struct {
	*studio
	digits    []mnist.Digit
	distorted [mnist.Side * mnist.Side]byte
}

// draw returns digits that are mostly faint, since clear ones teach little.
func (t *tutor) draw(rng *rand.Rand, count int) []display.Target {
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

func (t *tutor) teachWhat(rng *rand.Rand, progress float64, e nn.Example) error {
	const lureShare, offsetWeight = 0.14, 0.1
	what, none := t.run.manifest.What, len(t.run.manifest.Labels)
	fill(e.Weight[:none+1], 1)
	if rng.Float64() < lureShare {
		t.arrange(rng, nil)
		t.readLure(rng, e.Input)
		e.Target[none] = 1
		return nil
	}
	count := 1
	if rng.Float64() < 0.05 {
		count = 3 // neighbours at the fovea's edge
	}
	t.arrange(rng, t.draw(rng, count))
	target := &t.scene.Targets[0]
	if rng.Float64() < 0.8-0.5*progress {
		distort(rng, &t.distorted, target.Ink)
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

// readLure reads the brightest of a few patches of clutter, as those are the
// ones to which Where leads the fovea.
func (t *tutor) readLure(rng *rand.Rand, values []float32) {
	side := t.run.manifest.Fovea.Size
	var lure image.Point
	brightest := float32(math.Inf(-1))
	for range 1 + rng.IntN(6) {
		at := centre.Add(aside(rng, 58*math.Sqrt(rng.Float64())))
		t.readFovea(values, at)
		var sum float32
		for y := side / 6; y < side-side/6; y++ {
			for _, v := range values[y*side+side/4 : (y+1)*side-side/4] {
				sum += v
			}
		}
		if sum > brightest {
			lure, brightest = at, sum
		}
	}
	t.readFovea(values, lure)
}

func (t *tutor) teachWhere(rng *rand.Rand, _ float64, e nn.Example) error {
	const offsetWeight = 0.3
	motor, unit := t.run.manifest.Motor, t.run.manifest.Where.OffsetUnit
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
		if share.Weight == 0 {
			continue
		}
		cell, axis := motor.Offset(share.Cell), retina.Polar(1, motor.Angle(share.Cell))
		dx, dy := (offset.X-cell.X)/unit, (offset.Y-cell.Y)/unit
		e.Target[share.Cell] = float32(share.Weight)
		e.Target[cells+share.Cell], e.Target[2*cells+share.Cell] = float32(dx*axis.X+dy*axis.Y), float32(dx*axis.Y-dy*axis.X)
		weight := float32(offsetWeight * math.Sqrt(share.Weight))
		e.Weight[cells+share.Cell], e.Weight[2*cells+share.Cell] = weight, weight
	}
	return nil
}
