package scene

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/scene/scenetest"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func smallCorpus(t *testing.T, part Part) *Corpus {
	dir := t.TempDir()
	must.Get(0, scenetest.Write(dir))
	return must.Get(Load(t.Context(), dir, part, must.Get(mnist.Test())))
}

func seeded(i int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(i))) }

func TestMarksSayWhereTheDigitsAreAndWhichTheyAre(t *testing.T) {
	corpus, eye := smallCorpus(t, Learn), must.Get(must.Get(builtin.Load(builtin.Digits)).Open(onnxrt.Open))
	defer eye.Close()
	digits, read := 0, 0
	for i := range 40 {
		s := corpus.Practice(seeded(i), false)
		frame := camera.FromGray(s.Picture)
		for _, m := range s.Marks {
			if m.Label < 0 {
				continue
			}
			g := must.Get(eye.Fixate(&frame, m.Gaze(eye.Manifest().TargetHeight)))
			if digits++; floats.MaxIdx(g.Labels) == m.Label && g.Offset.Length() < 2 && math.Abs(g.Zoom) < 0.25 {
				read++
			}
		}
	}
	if digits < 100 || read < digits*9/10 {
		t.Errorf("of %d marks, %d are centred on a digit of their size and label", digits, read)
	}
}

func TestASeedGivesOneSceneAndAnEmptyOneHasNoDigit(t *testing.T) {
	corpus := smallCorpus(t, Learn)
	for i := range 20 {
		a, b := corpus.Practice(seeded(i), true), corpus.Practice(seeded(i), true)
		if !bytes.Equal(a.Picture.Pix, b.Picture.Pix) {
			t.Errorf("scene %d differs from itself", i)
		}
		if slices.ContainsFunc(a.Marks, func(m Mark) bool { return m.Label != Lure }) {
			t.Errorf("empty scene %d has marks %v", i, a.Marks)
		}
	}
}

func TestThePartsShareOutThePhotographs(t *testing.T) {
	if n := smallCorpus(t, Learn).Photos() + smallCorpus(t, Tune).Photos() + smallCorpus(t, Test).Photos(); n != 12 {
		t.Errorf("%d of 12 photographs", n)
	}
	if _, err := Load(t.Context(), t.TempDir(), Learn, nil); err == nil || !strings.Contains(err.Error(), "make corpus") {
		t.Errorf("an empty folder: %v", err)
	}
}

func TestRetracingKeepsTheShapeAndSetsTheWidth(t *testing.T) {
	ring := new([mnist.Side * mnist.Side]byte)
	for i := range ring {
		if r := math.Hypot(float64(i%mnist.Side)-13.5, float64(i/mnist.Side)-13.5); r > 6 && r < 10 {
			ring[i] = 255
		}
	}
	for _, width := range []float64{0.04, 0.15} {
		g, ink := retrace(mnist.Digit{Ink: ring}.Picture(), width), 0.0
		for _, v := range g.stencil.Pix {
			ink += float64(v) / 255
		}
		// The middle of the ring has a radius of 16 px in the stencil.
		if want := 2 * math.Pi * 16 * width * penHeight; math.Abs(ink/want-1) > 0.2 || g.ink.Min.X > 13 || g.stencil.GrayAt(28, 28).Y != 0 {
			t.Errorf("a pen of %g: %.0f px of ink within %v, want %.0f", width, ink, g.ink, want)
		}
	}
}

func TestAWarpAndItsInverseCancel(t *testing.T) {
	w := centred(image.Rect(0, 0, 80, 60)).then(keystone(0.002, -0.001)).then(turn(0.3)).then(stretch(2, 3, 0.1))
	back := w.inverse()
	if x, y := back.apply(w.apply(7, 50)); math.Hypot(x-7, y-50) > 1e-9 {
		t.Errorf("(7, 50) comes back as (%g, %g)", x, y)
	}
}
