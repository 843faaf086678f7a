package paper

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// exhaustiveStep is the distance between the exhaustive baseline's fixations.
const exhaustiveStep = 4

var middle = camera.Gaze{X: display.Size / 2, Y: display.Size / 2, Scale: 1}

// outcome is one trial under every method.
type outcome struct {
	truth           []score.Target
	forced, stopped []events.Fixation
	result          controller.Result // of the stopping rule
	guesses         map[Method]string
}

// worker runs trials on one goroutine.
type worker struct {
	job             *Job
	eye             *models.Eye
	forced, stopped *controller.Seeker
	told            *controller.Search
	generator       *display.Generator
}

func newWorker(job *Job) (*worker, error) {
	e := job.Experiment
	eye, err := job.Pack.Open(onnxrt.Open)
	if err != nil {
		return nil, err
	}
	w := &worker{job: job, eye: eye, generator: display.NewGenerator(job.Digits, e.Clutter)}
	opts := controller.Opts{Decision: e.Decision}
	if w.stopped, err = controller.NewSeeker(eye, opts); err == nil && job.Scans() {
		opts.Cost, opts.MaxSaccades = 0, models.AsNeeded // every view that might help
		w.told, err = controller.NewSearch(eye.Manifest(), opts)
	} else if err == nil {
		opts.Forced, opts.MaxSaccades = true, slices.Max(append([]int{0}, e.Eval.Saccades...))
		w.forced, err = controller.NewSeeker(eye, opts)
	}
	if err != nil {
		return nil, errors.Join(err, eye.Close())
	}
	return w, nil
}

func (w *worker) run(c display.Condition, index int) (o outcome, err error) {
	e := w.job.Experiment
	trial := w.generator.Trial(e.Seed, index, c)
	frame := camera.FromGray(trial.Picture)
	o.truth, o.guesses = score.Truth(trial.Targets, ""), map[Method]string{}
	if w.job.Pictures != "" && len(o.truth) > 0 {
		o.truth[0].Label = w.eye.Manifest().Labels[trial.Targets[0].Label]
	}
	if o.result, o.stopped, err = traced(w.stopped, &frame); err != nil || len(o.truth) == 0 {
		return o, err
	}
	o.guesses[StoppingRule] = o.result.Answers[0].Guess
	if w.job.Scans() {
		gazes := w.frames(trial.Targets[0])
		if o.guesses[ToldOnce], err = w.surest(&frame, gazes); err == nil {
			o.guesses[Told], err = w.studied(&frame, gazes)
		}
		return o, err
	}
	if _, o.forced, err = traced(w.forced, &frame); err != nil {
		return o, err
	}
	for _, f := range o.forced {
		o.guesses[After(f.Index)] = f.Guess
	}

	motor := w.eye.Manifest().Motor
	rng := rand.New(rand.NewPCG(e.Seed, uint64(index)))
	baselines := map[Method][]camera.Gaze{
		RandomSaccade: {middle.Shifted(motor.Offset(rng.IntN(motor.Cells()))).Rounded()},
		Told:          {o.truth[0].At},
	}
	if e.Decision.Rule == models.Belief { // which remembers its first look
		baselines[RandomSaccade] = append(baselines[RandomSaccade], middle)
	}
	if index < e.Eval.ExhaustiveTrials {
		baselines[Exhaustive] = everywhere(max(slices.Max(e.Eval.Eccentricities), slices.Max(publishedEccentricities)))
	}
	for method, gazes := range baselines {
		if o.guesses[method], err = w.surest(&frame, gazes); err != nil {
			return o, err
		}
	}
	return o, nil
}

func traced(s *controller.Seeker, frame *camera.Frame) (r controller.Result, path []events.Fixation, err error) {
	s.Trace = true
	r, err = s.Picture(frame)
	r.Answers = slices.Clone(r.Answers)
	return r, events.Fixations("", frame.Seq, s.Fixations()), err
}

// surest returns What's guess at the gaze where it is most confident (eq. 2).
func (w *worker) surest(frame *camera.Frame, gazes []camera.Gaze) (string, error) {
	label, best := 0, -1.0
	for _, gaze := range gazes {
		g, err := w.eye.Fixate(frame, gaze)
		if err != nil {
			return "", err
		}
		if confidence := floats.Max(g.Labels) / (1 + math.Exp(-g.Presence)); confidence > best {
			label, best = floats.MaxIdx(g.Labels), confidence
		}
	}
	return w.eye.Manifest().Labels[label], nil
}

// everywhere returns a lattice of gazes over all places that a digit may have.
func everywhere(eccentricity float64) (gazes []camera.Gaze) {
	for y := -middle.Y; y <= middle.Y; y += exhaustiveStep {
		for x := -middle.X; x <= middle.X; x += exhaustiveStep {
			if o := (camera.Offset{X: x, Y: y}); o.Length() <= eccentricity+exhaustiveStep/2 {
				gazes = append(gazes, middle.Shifted(o))
			}
		}
	}
	return gazes
}

// frames returns the gazes that fit a target to a fovea of any scale: one for its
// whole outline, and one for the lighter half, which is all that a display shows.
func (w *worker) frames(t display.Target) (gazes []camera.Gaze) {
	peak := slices.Max(t.Ink[:])
	for _, level := range []uint8{peak / 10, peak / 2} {
		box := labelled.Extent(t.Picture(), level+1).Add(t.Centre)
		gazes = append(gazes, camera.Gaze{
			X: float64(box.Min.X+box.Max.X-mnist.Side) / 2, Y: float64(box.Min.Y+box.Max.Y-mnist.Side) / 2,
			Scale: float64(max(box.Dx(), box.Dy())) / w.eye.Manifest().TargetHeight,
		})
	}
	return slices.Compact(gazes)
}

// studied returns the surest guess after starting from each gaze.
func (w *worker) studied(frame *camera.Frame, gazes []camera.Gaze) (string, error) {
	best := controller.Answer{Confidence: -1}
	for _, gaze := range gazes {
		a, err := w.study(frame, gaze)
		if err != nil {
			return "", err
		}
		if a.Confidence > best.Confidence {
			best = a
		}
	}
	return best.Guess, nil
}

// study lets the search itself correct a gaze and take its second looks at that
// place. It gets no proposals from Where, and is stopped before it looks elsewhere.
func (w *worker) study(frame *camera.Frame, gaze camera.Gaze) (controller.Answer, error) {
	view := controller.View{Size: frame.Size()}
	for w.told.Begin(view, nil); ; {
		glimpse, err := w.eye.Fixate(frame, gaze)
		if err != nil {
			return controller.Answer{}, err
		}
		d := w.told.Step(glimpse, view)
		if d.Action == controller.Survey {
			blind := *glimpse
			blind.Map = []float64{0}
			d = w.told.Step(&blind, view)
		}
		if gaze = d.Gaze; d.Action == controller.Done || d.Glance {
			return w.told.Answers()[0], nil
		}
	}
}
