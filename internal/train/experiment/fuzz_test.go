package experiment

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	rt "example.org/saccade/internal/record/recordtest"

	"github.com/pelletier/go-toml/v2"
)

// FuzzExperiment checks that accepted settings hold no NaN or infinity, and read back
// as they are written.
func FuzzExperiment(f *testing.F) {
	files, _ := filepath.Glob("../../../docs/ablation/*.toml")
	for _, file := range append(files, "../../../docs/experiment.toml") {
		text := rt.Must(os.ReadFile(file))
		f.Add(text)
	}
	for _, text := range []string{"retina.knee = inf", "clutter.amplitude = nan", "train.what.learning_rate = inf", "eval.contrasts = [nan]", "eval.saccades = []"} {
		f.Add([]byte(text))
	}
	path := filepath.Join(f.TempDir(), "experiment.toml")
	f.Fuzz(func(t *testing.T, text []byte) {
		rewrite := func(text []byte) ([]byte, error) {
			if err := os.WriteFile(path, text, 0o644); err != nil {
				t.Fatal(err)
			}
			e, err := Digits.Default().Over(path)
			if err != nil {
				return nil, err
			}
			return toml.Marshal(e)
		}
		first, err := rewrite(text)
		if err != nil {
			return
		}
		if bytes.Contains(first, []byte("nan\n")) || bytes.Contains(first, []byte("inf\n")) {
			t.Fatalf("accepted:\n%s", first)
		}
		if second, err := rewrite(first); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%s\ncame back as\n%s\n%v", first, second, err)
		}
	})
}
