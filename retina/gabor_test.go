package retina

import (
	"bytes"
	"flag"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

var everyCell = flag.Bool("every-cell", false, "check the formula in all 240 cells, which is slow")

var centre = camera.Gaze{X: 64, Y: 64, Scale: 1}

// sample returns a display, and its values from an independent implementation.
func sample() (*image.Gray, []float64) {
	var values []float64
	for field := range strings.FieldsSeq(string(must.Get(os.ReadFile("testdata/display.retina.txt")))) {
		values = append(values, must.Get(strconv.ParseFloat(field, 64)))
	}
	return must.Get(png.Decode(bytes.NewReader(must.Get(os.ReadFile("testdata/display.png"))))).(*image.Gray), values
}

// byFormula fills in the values of every step-th cell.
func byFormula(o Opts, picture *image.Gray, step int, values []float64) []float64 {
	formula, pixels := NewFormula(o), make([]float64, len(picture.Pix))
	for i, p := range picture.Pix {
		pixels[i] = float64(p) / 255
	}
	white := formula.Whiten(pixels)
	for cell := 0; cell < o.Cells(); cell += step {
		for i, filter := range formula.Filters(cell) {
			values[cell*2*o.Orientations+i] = floats.Dot(filter, white)
		}
	}
	return values
}

func byEncoder(o Opts, picture *image.Gray) []float64 {
	frame, values := camera.FromGray(picture), make([]float32, o.Len())
	must.Get(New(o)).NewEncoder().Encode(values, &frame, centre)
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func checkRings(t *testing.T, o Opts, got, want []float64, tolerance float64) {
	t.Helper()
	for ring, n := 0, o.Len()/o.Rings; ring < o.Rings; ring++ {
		miss := floats.Distance(got[ring*n:][:n], want[ring*n:][:n], 2) / floats.Norm(want[ring*n:][:n], 2)
		t.Logf("ring %d: relative error %.2g", ring, miss)
		if math.IsNaN(miss) || miss > tolerance {
			t.Errorf("ring %d is off by more than %g", ring, tolerance)
		}
	}
}

func TestFormulaMatchesIndependentValues(t *testing.T) {
	picture, want := sample()
	step := 13 // a cell or two of every ring
	if *everyCell {
		step = 1
	}
	checkRings(t, PaperOpts, byFormula(PaperOpts, picture, step, slices.Clone(want)), want, 1e-4)
}

func TestEncoderMatchesIndependentValues(t *testing.T) {
	picture, want := sample()
	checkRings(t, PaperOpts, byEncoder(PaperOpts, picture), want, 0.02)
}

func TestEncoderMatchesFormulaInAnotherGeometry(t *testing.T) {
	picture, _ := sample()
	o := Opts{Kind: LogGabor, Size: 128, Orientations: 3, Rings: 4, Azimuths: 4, Outer: 45, Growth: 2.2}
	checkRings(t, o, byEncoder(o, picture), byFormula(o, picture, 1, make([]float64, o.Len())), 0.02)
}

func BenchmarkNew(b *testing.B) {
	for _, o := range []Opts{PaperOpts, DefaultOpts} {
		b.Run(string(o.Kind), func(b *testing.B) {
			for b.Loop() {
				must.Get(New(o))
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	picture, _ := sample()
	frame := camera.FromGray(picture)
	for _, o := range []Opts{PaperOpts, DefaultOpts} {
		b.Run(string(o.Kind), func(b *testing.B) {
			encoder, values := must.Get(New(o)).NewEncoder(), make([]float32, o.Len())
			for b.Loop() {
				encoder.Encode(values, &frame, centre)
			}
		})
	}
}
