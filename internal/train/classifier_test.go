package train

import (
	"strings"
	"testing"

	rt "example.org/saccade/internal/record/recordtest"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/train/onnx"
)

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
	if c := rt.Must(NewClassifier(model(4, onnx.Any, 1, 28, 28), 3, fovea.Opts{Deviation: 1})); !c.what.NoTarget || c.what.Probabilities || c.fovea.Size != 28 {
		t.Errorf("%+v", c.what)
	}
}
