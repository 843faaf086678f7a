package display

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/mnist"
)

// byDefinition paints a sharp display one step of its definition at a time.
func byDefinition(s *Scene) []float64 {
	row, v := make([]float32, Size), make([]float64, 0, Size*Size)
	for y := range Size {
		s.Background.row(row, 0, y)
		for _, c := range row {
			v = append(v, float64(c))
		}
	}
	for _, t := range s.Targets {
		for i, p := range t.Ink {
			at := (t.Centre.Y-14+i/28)*Size + t.Centre.X - 14 + i%28
			if ink := float64(p) / float64(slices.Max(t.Ink[:])); ink > 0.5 {
				v[at] = max(v[at], 0.5+t.Contrast*(ink-0.5))
			}
		}
	}
	low, high := slices.Min(v), slices.Max(v)
	for i := range v {
		if v[i] = (v[i] - low) / (high - low); math.Hypot(float64(i%Size)*2/127-1, float64(i/Size)*2/127-1) >= 1 {
			v[i] = 0.5
		}
	}
	return v
}

func TestPaintFollowsTheDefinitionInAnyArea(t *testing.T) {
	rng, weaver, digits := rand.New(rand.NewPCG(1, 2)), NewWeaver(PaperClutter), must.Get(mnist.Test())
	var painter Painter
	for trial := range 40 {
		scene := Scene{Background: weaver.Draw(rng).Shuffled(rng)}
		scene.Targets = Condition{Contrast: rng.Float64(), Eccentricity: 50 * rng.Float64(), Targets: 1 + trial%MaxTargets}.Draw(rng, digits)
		if x, y := scene.Background.darkest(); min(x, y, Size-x, Size-y) >= 14 && trial%2 == 0 {
			scene.Targets[0].Centre = image.Pt(x, y) // so that ink may change the stretch
		}
		whole, part := image.NewGray(Bounds), image.NewGray(Bounds)
		painter.Paint(whole, Bounds, &scene)
		for i, want := range byDefinition(&scene) {
			if math.Abs(float64(whole.Pix[i])-255*want) > 0.501 {
				t.Fatalf("trial %d: pixel %d is %d, want %.2f", trial, i, whole.Pix[i], 255*want)
			}
		}
		scene.Lens = StandardLens(rng)
		area := image.Rect(0, 0, 28, 28).Add(image.Pt(rng.IntN(120)-10, rng.IntN(120)-10)).Intersect(Bounds)
		new(Painter).Paint(part, area, &scene)
		painter.Paint(whole, Bounds, &scene)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			if !bytes.Equal(part.Pix[y*Size:][area.Min.X:area.Max.X], whole.Pix[y*Size:][area.Min.X:area.Max.X]) {
				t.Fatalf("trial %d: %v painted alone differs", trial, area)
			}
		}
	}
}

func TestClutterHasThePapersSpreadAndGrain(t *testing.T) {
	rng, weaver := rand.New(rand.NewPCG(1, 2)), NewWeaver(PaperClutter)
	var deviations, correlations []float64
	for range 30 {
		var v []float64
		for _, c := range weaver.Draw(rng).values {
			v = append(v, float64(c))
		}
		deviations, correlations = append(deviations, stat.StdDev(v, nil)), append(correlations, stat.Correlation(v[Size:], v[:len(v)-Size], nil))
	}
	// The correlation of neighbours is the mean of J0(2πf) over the spectrum's power.
	if d, c := stat.Mean(deviations, nil), stat.Mean(correlations, nil); math.Abs(d-0.126) > 0.006 || math.Abs(c-0.86) > 0.01 {
		t.Errorf("deviation %.3f, correlation of neighbours %.3f", d, c)
	}
}

func TestLensBlursAndAddsItsNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	dot := mnist.Digit{Ink: &[28 * 28]byte{14*28 + 14: 255}}
	scene := Scene{Background: NewWeaver(Clutter{0.1, 1, 0}).Draw(rng), Targets: []Target{{dot, image.Pt(64, 64), 1}}, Lens: Lens{Blur: 0.8}}
	picture := image.NewGray(Bounds)
	new(Painter).Paint(picture, Bounds, &scene)
	if centre, beside := picture.GrayAt(64, 64).Y, picture.GrayAt(65, 64).Y; centre != 63 || beside != 29 {
		t.Errorf("a white dot blurs to %d and %d", centre, beside)
	}
	scene.Targets, scene.Lens = nil, StandardLens(rng)
	new(Painter).Paint(picture, Bounds, &scene)
	var v []float64
	for _, p := range picture.Pix {
		v = append(v, float64(p)/255)
	}
	if d := stat.StdDev(v, nil); math.Abs(d-0.02) > 0.001 {
		t.Errorf("noise of %.4f", d)
	}
}

func TestTrialsDependOnlyOnSeedIndexAndCondition(t *testing.T) {
	c := Condition{Contrast: 0.5, Eccentricity: 40}
	a, b := NewGenerator(must.Get(mnist.Test()), PaperClutter), NewGenerator(must.Get(mnist.Test()), PaperClutter)
	first := a.Trial(1, 5, c)
	for _, other := range []Trial{b.Trial(2, 5, c), b.Trial(1, 6, c), b.Trial(1, 5, Condition{Contrast: 0.5, Eccentricity: 31})} {
		if bytes.Equal(first.Picture.Pix[60*Size:][:Size], other.Picture.Pix[60*Size:][:Size]) {
			t.Error("different trials share their clutter")
		}
	}
	if !bytes.Equal(first.Picture.Pix, b.Trial(1, 5, c).Picture.Pix) {
		t.Error("the same trial differs")
	}
	if at := first.Targets[0].Centre; math.Abs(math.Hypot(float64(at.X-64), float64(at.Y-64))-39.3) > 0.8 {
		t.Errorf("a digit at 40 px lies at %v", at)
	}
}
