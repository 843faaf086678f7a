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
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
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
