package train

import (
	"image"
	"math"
	"math/rand/v2"

	"example.org/saccade/camera"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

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
