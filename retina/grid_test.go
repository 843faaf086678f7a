package retina

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.org/saccade/camera"
)

func TestCellsAndOffsetsAreInverses(t *testing.T) {
	for _, g := range []Grid{PaperOpts.Grid, DefaultOpts.Grid} {
		for cell := range g.Cells() {
			if got, ok := g.Cell(g.Offset(cell)); !ok || got != cell {
				t.Fatalf("cell %d came back as %d, %v", cell, got, ok)
			}
		}
		if _, ok := g.Cell(camera.Offset{X: 2 * g.Outer}); ok {
			t.Error("an offset far beyond the last ring has a cell")
		}
	}
}

func TestAnyGridHasACellAndWholeSharesForEveryOffsetWithinIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for tried := 0; tried < 300; {
		g := Grid{
			Rings: 2 + rng.IntN(30), Azimuths: 4 + 4*rng.IntN(64), Outer: 256 * rng.Float64(),
			Growth: 1 + rng.Float64()*rng.Float64(), Knee: float64(rng.IntN(3)) * 20 * rng.Float64(), Staggered: rng.IntN(2) == 0,
		}
		if g.Check() != nil {
			continue
		}
		tried++
		for i := range 20 {
			cell := rng.IntN(g.Cells())
			if got, ok := g.Cell(g.Offset(cell)); !ok || got != cell {
				t.Fatalf("%+v: cell %d came back as %d, %v", g, cell, got, ok)
			}
			o := Polar(g.Outer*float64(i)/20, 7*rng.Float64())
			cell, ok := g.Cell(o)
			var all, own float64
			for _, s := range g.Around(o) {
				if all += s.Weight; s.Cell == cell {
					own += s.Weight
				}
			}
			if !ok || cell < 0 || cell >= g.Cells() || math.Abs(all-1) > 1e-9 || own < 0.25-1e-9 {
				t.Fatalf("%+v: %v is in cell %d, %v, which has %g of shares that sum to %g", g, o, cell, ok, own, all)
			}
		}
	}
}

func TestPaperRingsHaveThePublishedRadii(t *testing.T) {
	if inner, outer := PaperOpts.Radius(0), PaperOpts.Radius(9); math.Abs(inner-2.33) > 0.01 || math.Abs(outer-51.35) > 0.01 {
		t.Errorf("rings run from %.2f to %.2f px", inner, outer)
	}
}

func TestAroundInterpolatesToTheOffset(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, g := range []Grid{PaperOpts.Grid, DefaultOpts.Grid} {
		for range 500 {
			o := Polar(3+47*rng.Float64(), 7*rng.Float64())
			var weight, x, y float64
			for _, s := range g.Around(o) {
				weight, x, y = weight+s.Weight, x+s.Weight*g.Offset(s.Cell).X, y+s.Weight*g.Offset(s.Cell).Y
			}
			if math.Abs(weight-1) > 1e-9 || math.Hypot(x-o.X, y-o.Y) > 0.03*o.Length() {
				t.Fatalf("%v became (%.2f, %.2f) with weight %g", o, x, y, weight)
			}
		}
	}
}

func TestBadOptsAreRefused(t *testing.T) {
	for name, change := range map[string]func(*Opts){
		"kind": func(o *Opts) { o.Kind = "" }, "size": func(o *Opts) { o.Size = 100 },
		"rings": func(o *Opts) { o.Rings = 0 }, "azimuths": func(o *Opts) { o.Azimuths = 10 },
		"outer": func(o *Opts) { o.Outer = math.NaN() }, "growth": func(o *Opts) { o.Growth = 1 },
		"knee": func(o *Opts) { o.Knee = 500 }, "orientations": func(o *Opts) { o.Orientations = 0 },
	} {
		o := PaperOpts
		change(&o)
		if _, err := New(o); err == nil {
			t.Errorf("a bad %s was accepted", name)
		}
	}
}
