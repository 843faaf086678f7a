package train

import (
	"context"
	"image"
	"math/rand/v2"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
)

// Lesson is what the taught recipe learns from.
type Lesson struct {
	Labels []string
	// Learn paints the scenes for training, and Tune those for calibration.
	Learn, Tune *scene.Objects
	// Classifier, if set, is kept as What.
	Classifier *Classifier
	// Fine asks for the digits recipe's larger What.
	Fine bool
	// Key differs between lessons, so that one does not resume from another's checkpoints.
	Key string
}

var (
	taughtWhereRound = round{steps: 100, examplesPerScene: 6, emptyEvery: 3, mined: 200, saccades: 30} // each runs Where
	taughtWhatRound  = round{steps: 100, examplesPerScene: 20, emptyEvery: 4, mined: 700, saccades: 150}
)

// taughtBudget is more saccades than a search of a calibration's scene needs, unless
// Where has learnt little. It keeps such a teaching from taking far longer than it said.
const taughtBudget = 500

// TrialSize is that of the scenes in which a taught pack is tried with a target.
var TrialSize = image.Pt(320, 240)

// taught is the digits recipe for a user's targets.
func (r *run) taught(ctx context.Context) (*models.Pack, error) {
	m, l := &r.manifest, r.Lesson
	m.Labels, m.TargetHeight, m.What.Reach = l.Labels, 26, 8
	m.Fovea = fovea.Opts{Size: 32, Colour: l.Learn.Colour, Deviation: 0.04, Adaptive: true, Taps: 4}
	for _, crops := range l.Learn.Crops {
		m.Boxes = append(m.Boxes, usualBox(crops, m.TargetHeight))
	}
	r.scanned()
	train := r.bothNetworks
	if l.Classifier != nil {
		train = r.whereAlone
	}
	what, where, err := train(ctx, &scenePool{run: r, paint: l.Learn.Practice, corrected: 0.07})
	if err != nil {
		return nil, err
	}
	empty := func(rng *rand.Rand, _ int) scene.Scene { return l.Tune.Trial(rng, scene.FrameSize, nil) }
	return r.calibrateScan(ctx, what, where, scanCalibration{
		fits: 1, budget: taughtBudget, empty: empty, falseScenes: 0.01,
		leastFound: 0.5, // the world has more look-alikes than the few photographs at hand
		mixed: []sceneFunc{
			func(rng *rand.Rand, i int) scene.Scene { return l.Tune.Trial(rng, TrialSize, inTurn(l.Tune.Crops, i)) },
			func(rng *rand.Rand, _ int) scene.Scene { return l.Tune.Practice(rng, false) },
			func(rng *rand.Rand, _ int) scene.Scene { return l.Tune.Practice(rng, true) },
		},
	})
}

func (r *run) bothNetworks(ctx context.Context, g *scenePool) (what, where []byte, err error) {
	if where, err = g.fitWhere(ctx, taughtWhereRound, nil); err != nil {
		return nil, nil, err
	}
	layers, each := quickWhat, taughtWhatRound
	if r.Lesson.Fine {
		layers, each.examplesPerScene = fineWhat, whatRound.examplesPerScene
	}
	what, err = g.fitWhat(ctx, each, where, layers)
	return what, where, err
}

// inTurn goes through the labels, and through each one's crops.
func inTurn(labels [][]*scene.Crop, i int) *scene.Crop {
	crops := labels[i%len(labels)]
	return crops[i/len(labels)%len(crops)]
}

// usualBox returns the median width and height of crops whose longer side is given.
func usualBox(crops []*scene.Crop, longer float64) [2]float64 {
	var widths, heights []float64
	for _, c := range crops {
		widths, heights = append(widths, c.Width), append(heights, c.Height)
	}
	return [2]float64{events.Round(longer*numeric.Median(widths), 2), events.Round(longer*numeric.Median(heights), 2)}
}
