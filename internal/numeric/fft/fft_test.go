package fft

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgainstTheDefinition(t *testing.T) {
	const n = 16
	rng, picture := rand.New(rand.NewPCG(1, 2)), make([]complex128, n*n)
	for i := range picture {
		picture[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	spectrum, s := slices.Clone(picture), NewSquare(n)
	s.Forward(spectrum)
	for k, got := range spectrum {
		var want complex128
		for i, v := range picture {
			want += v * cmplx.Rect(1, -2*math.Pi*(Frequency(k/n, n)*float64(i/n)+Frequency(k%n, n)*float64(i%n)))
		}
		if cmplx.Abs(got-want) > 1e-9 {
			t.Fatalf("bin %d is %v, want %v", k, got, want)
		}
	}
	s.Inverse(spectrum)
	if !slices.EqualFunc(spectrum, picture, func(a, b complex128) bool { return cmplx.Abs(a-b) < 1e-12 }) {
		t.Error("Inverse does not undo Forward")
	}
}
