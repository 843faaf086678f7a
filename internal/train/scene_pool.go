package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

// round says how often a scenePool is refilled, and with what.
type round struct {
	steps            int
	examplesPerScene int // a scene costs as much as several examples do
	emptyEvery       int
	// Mistakes are mined among the first so many scenes, with so many saccades in each.
	mined, saccades int
}

// scenePool holds the scenes that examples are drawn from for some steps. It is a
// function of the seed, the step and the networks then, so training can resume.
type scenePool struct {
	run   *run
	paint func(rng *rand.Rand, empty bool) scene.Scene
	// corrected is how far from a target's centre a correction leaves the fovea, in heights.
	corrected float64

	scenes []scene.Scene
	frames []camera.Frame
	// The marks of all scenes, and the places to which a search was led in vain.
	targets, lures, mined []look
	fooled                []float64 // the running sum of how far each mined place fooled What
}

// look is a gaze in one of the scenes.
type look struct {
	scene int
	gaze  camera.Gaze
}

// fit trains a stage. With a pack of the networks so far, it mines their mistakes.
func (g *scenePool) fit(ctx context.Context, r round, soFar func() (*models.Pack, error), s stage) error {
	count := max(min(r.steps, s.schedule.Steps)*s.schedule.Batch/r.examplesPerScene, 40)
	s.period, s.before = r.steps, func(step int) error {
		if step%r.steps != 0 || step == 0 {
			return nil
		}
		if err := g.refill(ctx, r, step, count); err != nil || soFar == nil {
			return err
		}
		pack, err := soFar()
		if err != nil {
			return err
		}
		return g.mine(ctx, r, pack)
	}
	// The first is needed even on resuming: the first layer's basis is measured on it.
	if err := g.refill(ctx, r, 0, count); err != nil {
		return err
	}
	return g.run.fit(ctx, s)
}

func (g *scenePool) refill(ctx context.Context, r round, step, count int) error {
	*g = scenePool{run: g.run, paint: g.paint, corrected: g.corrected, scenes: make([]scene.Scene, count), frames: make([]camera.Frame, count)}
	err := parallel.Each(ctx, count, func(_, i int) error {
		rng := rand.New(rand.NewPCG(g.run.Experiment.Seed+uint64(r.steps), streamScenes+uint64(step)<<24+uint64(i)))
		g.scenes[i] = g.paint(rng, i%r.emptyEvery == 0)
		g.frames[i] = g.scenes[i].Frame()
		return nil
	})
	for i, s := range g.scenes {
		for k, mark := range s.Marks {
			at := look{i, mark.Gaze(g.run.manifest.TargetHeight)}
			switch {
			case mark.Label == scene.Lure && mark.Height >= 10:
				g.lures = append(g.lures, at)
			// A page of digits shares one font and one light, so it teaches less than so many cards.
			case mark.Label >= 0 && (len(s.Marks) <= 24 || k%2 == 0):
				g.targets = append(g.targets, at)
			}
		}
	}
	return err
}

// mine searches the empty scenes and some others, and notes where What was asked
// about something that is no target.
func (g *scenePool) mine(ctx context.Context, r round, pack *models.Pack) error {
	m, found := pack.Manifest(), make([][]controller.Site, len(g.scenes))
	opts := controller.Opts{Decision: m.Decision, All: true}
	opts.MaxSaccades = r.saccades
	err := seekers.Each(ctx, pack, opts, min(len(g.scenes), r.mined), func(seeker *controller.Seeker, i int) error {
		if i%r.emptyEvery != 0 && i%11 != 0 {
			return nil
		}
		_, err := seeker.Picture(&g.frames[i])
		sites, _ := seeker.Search().Belief()
		found[i] = slices.DeleteFunc(sites, func(s controller.Site) bool {
			_, cover := nearestTarget(g.scenes[i].Marks, s.Gaze, m.TargetHeight)
			return cover > 0
		})
		return err
	})
	total := 0.0
	for i, sites := range found {
		for _, s := range sites {
			total += math.Sqrt(1 / (1 + math.Exp(-s.What)))
			g.mined, g.fooled = append(g.mined, look{i, s.Gaze}), append(g.fooled, total)
		}
	}
	return err
}

// hardest draws a mined place, the likelier the more it fooled What.
func (g *scenePool) hardest(rng *rand.Rand) look {
	return g.mined[sort.SearchFloat64s(g.fooled, rng.Float64()*g.fooled[len(g.fooled)-1])]
}

// sceneSampler draws the scan rule's examples from a pool of scenes.
type sceneSampler struct {
	*renderer
	*scenePool
}

// fade is 1 up to full, and falls to 0 at none.
func fade(v, full, none float64) float64 { return min(max((none-v)/(none-full), 0), 1) }

// nearestTarget returns the target that a gaze is closest to reading, or nil, and how
// far it counts as centred and of the right size.
func nearestTarget(marks []scene.Mark, g camera.Gaze, targetHeight float64) (nearest *scene.Mark, cover float64) {
	least := 1.0
	for i, m := range marks {
		if m.Label == scene.Lure || math.Abs(m.X-g.X) > m.Height {
			continue
		}
		away, octaves := m.Away(g), math.Abs(math.Log2(m.Height/targetHeight/g.Scale))
		if miss := max(away/0.52, octaves/0.95); miss < least {
			nearest, least, cover = &marks[i], miss, fade(away, 0.24, 0.44)*fade(octaves, 0.48, 0.82)
		}
	}
	return nearest, cover
}

// jitter moves a gaze by deviations in heights and in octaves.
func (g sceneSampler) jitter(rng *rand.Rand, at look, heights, octaves float64) look {
	pixels := heights * g.renderer.run.manifest.TargetHeight
	at.gaze = at.gaze.Shifted(camera.Offset{X: pixels * rng.NormFloat64(), Y: pixels * rng.NormFloat64()}).Zoomed(octaves * rng.NormFloat64())
	return at
}

// anywhere returns a random place of a random scene, at a scale that suits its blur.
func (g sceneSampler) anywhere(rng *rand.Rand, height float64) look {
	i := rng.IntN(len(g.scenes))
	size := g.scenes[i].Picture.Rect.Size()
	return look{i, camera.Gaze{X: rng.Float64() * float64(size.X), Y: rng.Float64() * float64(size.Y), Scale: g.scenes[i].Height / height}}
}

// foveaLook picks what What is shown. Mined mistakes are kept to a small share:
// many are all but real 1s and 0s, which it would learn to reject.
func (g sceneSampler) foveaLook(rng *rand.Rand) look {
	one := func(looks []look) look { return looks[rng.IntN(len(looks))] }
	switch p := rng.Float64(); {
	case p < 0.45 && len(g.targets) > 0: // as after a correction
		return g.jitter(rng, one(g.targets), g.corrected, 2.6*g.corrected)
	case p < 0.6 && len(g.targets) > 0: // as where Where or a moving target puts it
		return g.jitter(rng, one(g.targets), 0.15, 0.28)
	case p < 0.64 && len(g.targets) > 0: // a loop or a stem of a digit
		at := g.jitter(rng, one(g.targets), 0.2, 0)
		at.gaze = at.gaze.Zoomed(-0.7 - 0.8*rng.Float64())
		return at
	case p < 0.67 && len(g.targets) > 0: // beside one, or the card round it
		return g.jitter(rng, one(g.targets), 0.45, 0.7)
	case p < 0.79 && len(g.lures) > 0:
		return g.jitter(rng, one(g.lures), 0.06, 0.15)
	case p < 0.88 && len(g.mined) > 0:
		return g.jitter(rng, g.hardest(rng), 0.05, 0.13)
	case p < 0.97 && len(g.mined) > 0:
		return g.jitter(rng, one(g.mined), 0.05, 0.13)
	}
	return g.jitter(rng, g.anywhere(rng, g.renderer.run.manifest.TargetHeight), 0, 0.6)
}

func (g sceneSampler) teachWhat(rng *rand.Rand, _ float64, e nn.Example) error {
	const regressionWeight = 0.1
	m := &g.renderer.run.manifest
	at := g.foveaLook(rng)
	target, cover := nearestTarget(g.scenes[at.scene].Marks, at.gaze, m.TargetHeight)
	for target != nil && target.Label == scene.Unsure {
		at = g.foveaLook(rng)
		target, cover = nearestTarget(g.scenes[at.scene].Marks, at.gaze, m.TargetHeight)
	}
	g.fovea.Read(e.Input, &g.frames[at.scene], at.gaze)
	none := len(m.Labels)
	fill(e.Weight[:none+1], 1)
	e.Target[none] = float32(1 - cover)
	if target != nil {
		centred := target.Gaze(m.TargetHeight)
		offset := at.gaze.To(centred)
		e.Target[target.Label] = float32(cover)
		e.Target[none+1], e.Target[none+2] = float32(offset.X/m.What.OffsetUnit), float32(offset.Y/m.What.OffsetUnit)
		e.Target[none+3] = float32(math.Log2(centred.Scale/at.gaze.Scale) / m.What.ZoomUnit)
		fill(e.Weight[none+1:], regressionWeight)
	}
	return nil
}

// retinaLook picks what Where is shown: mostly a scene's targets at the sizes that
// it looks for, from a place where a tile could be.
func (g sceneSampler) retinaLook(rng *rand.Rand) look {
	m := &g.renderer.run.manifest
	if m.What.Classifier && rng.Float64() < 0.4 { // it then judges what the fovea is on, too
		return g.foveaLook(rng)
	}
	band, finest := m.Decision.Scan.Band, m.Decision.Scan.Smallest/m.Decision.Scan.Band
	height := 0.85 * band * math.Exp2(1.5*rng.Float64())
	if rng.Float64() < 0.08 {
		height = 0.375 * band * math.Exp2(3*rng.Float64())
	}
	at := g.anywhere(rng, height)
	at.gaze.Scale = max(at.gaze.Scale, finest*(0.75+0.35*rng.Float64()))
	size, inset := g.scenes[at.scene].Picture.Rect.Size(), 25*at.gaze.Scale
	squeeze := func(v float64, side int) float64 {
		return float64(side)/2 + (v/float64(side)-0.5)*max(float64(side)-2*inset, float64(side)/4)
	}
	at.gaze.X, at.gaze.Y = squeeze(at.gaze.X, size.X), squeeze(at.gaze.Y, size.Y)
	return at
}

// cellsOn returns the motor cells that should point at a target. They share it or, for a
// classifier, each has its own chance that a saccade there is near enough (eq. 10).
func (g sceneSampler) cellsOn(target camera.Offset) (shares []retina.Share) {
	m := &g.renderer.run.manifest
	if !m.What.Classifier {
		around := m.Motor.Around(target)
		return around[:]
	}
	for cell, centre := range g.motor {
		// The outer cells are further apart than a classifier reaches.
		reach := models.What{Reach: max(m.What.Reach, 0.8*2*math.Pi*centre.Length()/float64(m.Motor.Azimuths))}
		if cover := reach.Covers(camera.Offset{X: target.X - centre.X, Y: target.Y - centre.Y}.Length()); cover > 0 {
			shares = append(shares, retina.Share{Cell: cell, Weight: cover})
		}
	}
	return shares
}

func (g sceneSampler) teachWhere(rng *rand.Rand, _ float64, e nn.Example) error {
	// Where looks for heights of 1 to 2.25 times its band, less and less beyond those.
	const middle, full, none = 1.475, 0.62, 1.05
	m, at := &g.renderer.run.manifest, g.retinaLook(rng)
	g.retina.Encode(e.Input, &g.frames[at.scene], at.gaze)
	cells := m.Motor.Cells()
	fill(e.Weight[:cells], 1)
	for _, mark := range g.scenes[at.scene].Marks {
		height := mark.Height / at.gaze.Scale
		wanted := fade(math.Abs(math.Log2(height/middle/m.Decision.Scan.Band)), full, none)
		if mark.Label == scene.Lure || wanted == 0 {
			continue
		}
		offset := at.gaze.To(mark.Gaze(m.TargetHeight))
		for _, share := range g.cellsOn(offset) {
			if mark.Label == scene.Unsure && share.Weight > 0 {
				e.Weight[share.Cell] = 0
				continue
			}
			// A cell between two targets points at the nearer.
			if share.Weight *= wanted; float32(share.Weight) > e.Target[share.Cell] {
				teachOffset(e, m, share, offset)
				e.Target[3*cells+share.Cell] = float32(math.Log2(height/m.TargetHeight) / m.Where.ZoomUnit)
				e.Weight[3*cells+share.Cell] = e.Weight[cells+share.Cell]
			}
			e.Target[share.Cell] = min(e.Target[share.Cell]+float32(share.Weight), 1)
		}
	}
	return nil
}
