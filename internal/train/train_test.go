package train

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/internal/train/onnx"
	"example.org/saccade/internal/train/scene/scenetest"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
)

// bars stand in for digits: a 0 lies and a 1 stands. They are learnt in a few steps.
func bars() []mnist.Digit {
	digits := make([]mnist.Digit, 24)
	for i := range digits {
		digits[i] = mnist.Digit{Ink: new([28 * 28]byte), Label: i % 2}
		for p := range 20 * 6 {
			x, y := 4+p%20, 11+p/20
			if i%2 == 1 {
				x, y = y, x
			}
			digits[i].Ink[y*28+x] = 255
		}
	}
	return digits
}

func smallJob(t *testing.T, recipe experiment.Recipe, whatSteps, whereSteps int) Job {
	t.Helper()
	e := recipe.Default()
	e.Train.Samples, e.Train.LensShare = 10, 0
	e.Train.What.Steps, e.Train.What.Batch, e.Train.What.Shard = whatSteps, 16, 8
	e.Train.Where.Steps, e.Train.Where.Batch, e.Train.Where.Shard = whereSteps, 8, 4
	if recipe == experiment.Reference {
		e.Train.Samples = 1
		e.Retina.Orientations, e.Retina.Grid = 1, retina.Grid{Rings: 2, Azimuths: 4, Outer: 30, Growth: 2}
	}
	return Job{Experiment: e, Digits: bars(), Out: filepath.Join(t.TempDir(), "pack"), Progress: io.Discard}
}

func trained(t *testing.T, job Job) *models.Eye {
	t.Helper()
	must.Do(t, Run(t.Context(), job))
	eye := must.Get(must.Get(models.Load(os.DirFS(job.Out))).Open(onnxrt.Open))
	t.Cleanup(func() { _ = eye.Close() })
	return eye
}

func TestClutterRecipeLearnsWhereAndWhat(t *testing.T) {
	job := smallJob(t, experiment.Clutter, 80, 80)
	eye, generator := trained(t, job), display.NewGenerator(job.Digits, display.PaperClutter)
	located, read := 0, 0
	for i := range 20 {
		trial := generator.Trial(1, i, display.Condition{Contrast: 0.7, Eccentricity: 30})
		frame, target := camera.FromGray(trial.Picture), trial.Targets[0]
		g := must.Get(eye.Fixate(&frame, gazeAt(centre)))
		must.Get(0, eye.Survey(&frame))
		if g.Gaze.Shifted(g.Peaks[0].Offset).To(gazeAt(target.Centre)).Length() < 8 {
			located++
		}
		if floats.MaxIdx(must.Get(eye.Fixate(&frame, gazeAt(target.Centre))).Labels) == target.Label {
			read++
		}
	}
	if located < 15 || read < 17 {
		t.Errorf("of 20 bars, %d located and %d read", located, read)
	}
}

// interrupter cancels a training when Where's progress first shows.
type interrupter struct{ cancel context.CancelFunc }

func (i interrupter) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte("Where")) {
		i.cancel()
	}
	return len(p), nil
}

func TestAnInterruptedTrainingResumesToTheSamePack(t *testing.T) {
	whole, resumed := smallJob(t, experiment.Reference, 4, 3), smallJob(t, experiment.Reference, 4, 3)
	whole.Experiment.Train.TrialAndError, resumed.Experiment.Train.TrialAndError = true, true
	ctx, cancel := context.WithCancel(t.Context())
	resumed.Progress = interrupter{cancel}
	if err := Run(ctx, resumed); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var progress bytes.Buffer
	resumed.Progress = &progress
	if a, b := trained(t, whole).Manifest(), trained(t, resumed).Manifest(); a.What != b.What || a.Where != b.Where {
		t.Error("the networks differ")
	}
	if !strings.Contains(progress.String(), "What: resuming at step 4 of 4") {
		t.Errorf("What was trained again: %s", &progress)
	}
	if _, err := os.Stat(resumed.Out + ".checkpoints"); err == nil {
		t.Error("the checkpoints are left")
	}
}

func TestReferenceRecipeMakesAPackOfTheGivenGeometry(t *testing.T) {
	if m := trained(t, smallJob(t, experiment.Reference, 2, 2)).Manifest(); m.WhereLen() != 8 || m.Where.Meaning != models.Accuracy {
		t.Errorf("%+v", m)
	}
}

func TestMotorMapPeaksAtTheDigit(t *testing.T) {
	o := retina.PaperOpts
	o.Orientations, o.Grid = 3, retina.Grid{Rings: 2, Azimuths: 4, Outer: 20, Growth: 2}
	accuracy := make([]float64, mapSide*mapSide)
	for i := range accuracy {
		accuracy[i] = 0.8 * math.Exp(-math.Pow(math.Hypot(float64(i%mapSide-mapReach), float64(i/mapSide-mapReach))/12, 2))
	}
	values := motorMap(must.Get(motorKernels(t.Context(), o)), o.Size, accuracy, image.Pt(20, 0))
	if right, left := values[5], values[7]; right < 0.75 || right > 0.9 || math.Abs(float64(left)-chance) > 0.01 {
		t.Errorf("%v", values)
	}
}

func TestCalibrationRecoversKnownWeights(t *testing.T) {
	rng, truth := rand.New(rand.NewPCG(1, 2)), models.Evidence{What: 0.7, Where: 0.4, Bias: -1}
	var records []searchResult
	for range 3000 {
		r := searchResult{sites: []controller.Site{{What: 3 * rng.NormFloat64(), Where: 3 * rng.NormFloat64()}}, label: -1, at: -1}
		if odds := math.Exp(truth.LogOdds(r.sites[0].Clues)); rng.Float64() < odds/(1+odds) {
			r.label, r.at = 0, 0
		}
		records = append(records, r)
	}
	got := models.Evidence{What: 1}
	if err := fitEvidence(&got, records); err != nil || max(math.Abs(got.What-0.7), math.Abs(got.Where-0.4), math.Abs(got.Bias+1)/2) > 0.08 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestDigitsRecipeLearnsAndResumesToTheSamePack(t *testing.T) {
	job := smallJob(t, experiment.Digits, 30, 12)
	job.Corpus, job.Checkpoints, job.Experiment.Decision.Scan.Smallest = t.TempDir(), t.TempDir(), 100
	must.Get(0, scenetest.Write(job.Corpus))
	// Rounds this short bring a second pool of scenes, and mining, into a quick test.
	defer func(r round) { whatRound = r }(whatRound)
	whatRound.steps = 20
	var progress bytes.Buffer
	job.Progress = &progress
	first := trained(t, job).Manifest()
	losses := regexp.MustCompile(`What, loss (\S+)`).FindAllStringSubmatch(progress.String(), -1)
	// Knowing nothing costs ln 11, and 0.1 for the offsets.
	if last := must.Get(strconv.ParseFloat(losses[len(losses)-1][1], 64)); last > 2.1 {
		t.Errorf("What's loss is still %g", last)
	}
	if again := trained(t, job).Manifest(); again.What != first.What || again.Where != first.Where || again.Decision != first.Decision {
		t.Errorf("from its checkpoints %+v, at first %+v", again, first)
	}
}

func TestAClassifierThatDoesNotFitIsToldWhy(t *testing.T) {
	model := func(outputs int, shape ...int) []byte {
		var g onnx.Graph
		g.Output("y", g.Slice(g.Op("Flatten", g.Input("x", shape...)), 1, 0, outputs), 1, outputs)
		return g.Model()
	}
	for want, file := range map[string][]byte{
		"empty":                           nil,
		"cannot be loaded":                []byte("PK not a model"),
		"1x28x28x3: the channels must":    model(3, 1, 28, 28, 3),
		"1x784: it must be one square":    model(3, 1, 784),
		"1x3x20x30: it must be":           model(3, 1, 3, 20, 30),
		"1x1x?x?: give the side":          model(3, 1, 1, onnx.Any, onnx.Any),
		"1x10: with 3 labels it must be ": model(10, 1, 1, 28, 28),
	} {
		if _, err := NewClassifier(file, 3, fovea.Opts{Deviation: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if c := must.Get(NewClassifier(model(4, onnx.Any, 1, 28, 28), 3, fovea.Opts{Deviation: 1})); !c.what.NoTarget || c.what.Probabilities || c.fovea.Size != 28 {
		t.Errorf("%+v", c.what)
	}
}

// shipped returns a folder with a copy of a built-in pack, and a file of the user's.
func shipped(t *testing.T, name string) string {
	dir := t.TempDir()
	err := errors.Join(os.CopyFS(dir, os.DirFS("../../models/builtin/"+name)), os.WriteFile(filepath.Join(dir, "notes"), []byte("mine"), 0o666))
	return must.Get(dir, err)
}

func contents(dir string) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range must.Get(os.ReadDir(dir)) {
		files[entry.Name()] = must.Get(fs.ReadFile(os.DirFS(dir), entry.Name()))
	}
	return files
}

func TestSavingReplacesAllOfAPackOrNone(t *testing.T) {
	dir, next := shipped(t, "digits"), contents(shipped(t, "clutter"))
	before := contents(dir)
	failing := Folder{dir, map[string]output.Kind{"no picture": output.Sealed("a picture")}}
	if err := failing.save(next); err == nil || !reflect.DeepEqual(contents(dir), before) {
		t.Errorf("the folder has changed after a failure (%v)", err)
	}
	if err := (Folder{Dir: dir}).save(next); err != nil || !reflect.DeepEqual(contents(dir), next) {
		t.Errorf("the folder is not the new pack and the notes (%v)", err)
	}
}

func TestOnlyATrainedPacksOwnFilesAreReplaced(t *testing.T) {
	other := shipped(t, "digits")
	for _, name := range []string{models.ManifestFile, models.WhatFile, models.WhereFile} {
		for what, put := range map[string]func(path string) error{
			"the user's":             func(path string) error { return os.WriteFile(path, []byte("version = 1\n"), 0o666) },
			"a link to another pack": func(path string) error { return os.Symlink(filepath.Join(other, name), path) },
		} {
			dir := shipped(t, "digits")
			must.Get(0, errors.Join(os.Remove(filepath.Join(dir, name)), put(filepath.Join(dir, name))))
			before := contents(dir)
			err := Folder{Dir: dir}.save(map[string][]byte{name: []byte("new")})
			if !errors.Is(err, output.ErrTaken) || !reflect.DeepEqual(contents(dir), before) {
				t.Errorf("%s is %s: %v", name, what, err)
			}
		}
	}
}
