package train

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/nn"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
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

// Classifier is a user's network that fits as What.
type Classifier struct {
	file  []byte
	what  models.What
	fovea fovea.Opts
}

// NewClassifier checks a model against the contract in docs/teach.md. The fovea
// gives its mean and deviation, and its size if the model leaves that open.
func NewClassifier(file []byte, labels int, feed fovea.Opts) (*Classifier, error) {
	if len(file) == 0 {
		return nil, errors.New("the file is empty")
	}
	inputs, outputs, err := ort.Describe(file)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it cannot be loaded as an ONNX model with its weights in the one file (%w)", err)
	case len(inputs) != 1 || len(outputs) != 1:
		return nil, fmt.Errorf("it has %s and %s, and must have one of each", events.Count(len(inputs), "input"), events.Count(len(outputs), "output"))
	case !inputs[0].Float || !outputs[0].Float:
		return nil, fmt.Errorf("its input %q and its output %q must both be tensors of float32", inputs[0].Name, outputs[0].Name)
	}
	c := &Classifier{file: file, what: models.What{Model: models.Model{Input: inputs[0].Name, Output: outputs[0].Name}, Classifier: true, Temperature: 1}}
	if c.fovea, err = fitInput(inputs[0].Shape, feed); err != nil {
		return nil, fmt.Errorf("its input %q is %s: %w", inputs[0].Name, shapeText(inputs[0].Shape), err)
	}
	out := outputs[0].Shape
	if len(out) != 2 || out[0] > 1 || out[1] >= 0 && out[1] != labels && out[1] != labels+1 {
		return nil, fmt.Errorf("its output %q is %s: with %s it must be 1x%d, or 1x%d if the last means no target",
			outputs[0].Name, shapeText(out), events.Count(labels, "label"), labels, labels+1)
	}
	c.what.NoTarget = out[1] == labels+1
	network, err := c.what.Open(onnxrt.Open, file, c.fovea, max(out[1], labels))
	if err != nil {
		return nil, err
	}
	// Logits are all but never positive with a sum of 1.
	sum := float32(0)
	for _, v := range network.Output {
		sum += v
	}
	c.what.Probabilities = slices.Min(network.Output) >= 0 && math.Abs(float64(sum)-1) < 1e-3
	return c, network.Close()
}

func fitInput(shape []int, feed fovea.Opts) (fovea.Opts, error) {
	planes := func(n int) bool { return n == 1 || n == 3 }
	switch {
	case len(shape) == 4 && !planes(shape[1]) && planes(shape[3]):
		return feed, errors.New("the channels must come before the rows and columns (NCHW)")
	case len(shape) != 4 || shape[0] > 1 || !planes(shape[1]) || shape[2] != shape[3]:
		return feed, errors.New("it must be one square picture, 1x1xSxS for grey or 1x3xSxS for RGB")
	case shape[2] < 0 && feed.Size == 0:
		return feed, errors.New("give the side that it was trained on with --side")
	case shape[2] >= 0 && feed.Size != 0 && feed.Size != shape[2]:
		return feed, fmt.Errorf("--side %d does not fit that", feed.Size)
	}
	feed.Size, feed.Colour, feed.RGB, feed.Taps = max(shape[2], feed.Size), shape[1] == 3, shape[1] == 3, 4
	return feed, feed.Check()
}

func shapeText(shape []int) string {
	return strings.NewReplacer("[", "", "]", "", " ", "x", "-1", "?").Replace(fmt.Sprint(shape))
}

// Colour reports whether it reads colour.
func (c *Classifier) Colour() bool { return c.fovea.Colour }

// whereAlone keeps the lesson's classifier as What. Where then has to say all that
// a classifier cannot, so it also learns from its own mistakes.
func (r *run) whereAlone(ctx context.Context, g *scenePool) (what, where []byte, err error) {
	m, c := &r.manifest, r.Lesson.Classifier
	m.What, m.Fovea = c.what, c.fovea
	if err := r.mapClassifier(ctx); err != nil {
		return nil, nil, err
	}
	// Mining asks only where Where is fooled, so a classifier that may be slow is left out of it.
	scout := *m
	scout.What.NoTarget, scout.What.Probabilities, scout.Fovea = false, false, fovea.DefaultOpts
	idle := nn.New(1, shapeOf(scout.Fovea), nn.Conv{Channels: scout.WhatLen(), Linear: true}).Export(m.What.Input, m.What.Output)
	where, err = g.fitWhere(ctx, taughtWhereRound, func(where []byte) (*models.Pack, error) { return models.New(scout, idle, where) })
	return c.file, where, err
}

// mapClassifier measures the classifier's accuracy by how much of its input a target
// fills and by how far off centre it is. That sets the fovea's span and What's reach.
func (r *run) mapClassifier(ctx context.Context) (err error) {
	m, tune, samples := &r.manifest, r.Lesson.Tune, max(r.Experiment.Train.Samples/3, len(r.manifest.Labels))
	spans, shifts := []float64{1, 0.88, 1.14, 1.3, 1.5}, []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5}
	network, err := m.What.Open(onnxrt.Open, r.Lesson.Classifier.file, m.Fovea, m.WhatLen())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, network.Close()) }()
	reader, err := fovea.New(m.Fovea)
	if err != nil {
		return err
	}
	rng, scenes := rand.New(rand.NewPCG(r.Experiment.Seed, streamAccuracy)), make([]scene.Scene, samples)
	for i := range scenes {
		scenes[i] = tune.Trial(rng, TrialSize, inTurn(tune.Crops, i))
	}
	bar := r.meter("accuracy map", len(spans)+len(shifts))
	accuracy := func(span, shift float64) float64 {
		var right score.Rate
		for i := 0; i < samples && err == nil; i++ {
			frame, mark := scenes[i].Frame(), scenes[i].Marks[0]
			gaze := camera.Gaze{X: mark.X, Y: mark.Y, Scale: mark.Height}.Shifted(retina.Polar(shift, float64(i)))
			gaze.Scale *= span / float64(m.Fovea.Size)
			reader.Read(network.Input, &frame, gaze)
			err = errors.Join(network.Run(), ctx.Err())
			right.Add(slices.Index(network.Output, slices.Max(network.Output)) == inTurn(tune.Crops, i).Label)
		}
		_ = bar.Add(1)
		return events.Round(right.Share(), 3)
	}
	bySpan, byShift := make([]float64, len(spans)), make([]float64, len(shifts))
	for i, span := range spans {
		bySpan[i] = accuracy(span, 0)
	}
	span, guessing, reach := spans[floats.MaxIdx(bySpan)], 1/float64(m.WhatLen()), shifts[1]
	for i, shift := range shifts {
		if byShift[i] = accuracy(span, shift); byShift[i] >= (byShift[0]+guessing)/2 {
			reach = max(reach, shift)
		}
	}
	if m.WhatLen() > 1 && err == nil && byShift[0] < guessing+0.2*(1-guessing) {
		return fmt.Errorf("the classifier names only %.0f%% of these targets when it is shown them, and guessing gives %.0f%%: "+
			"its outputs must be in the order %s, and --mean and --deviation those that it was trained with",
			100*byShift[0], 100*guessing, strings.Join(m.Labels, ", "))
	}
	// Where's votes for one target scatter by a quarter of it, and must still count as one.
	m.Fovea.Span, m.What.Reach = events.Round(span*m.TargetHeight, 2), events.Round(min(max(reach, 0.25), 0.4)*m.TargetHeight, 2)
	m.Training["accuracy_map"] = map[string][]float64{"spans": spans, "by_span": bySpan, "shifts": shifts, "by_shift": byShift}
	return err
}
