package experiment

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"example.org/saccade/internal/process/must"
)

func TestTheSampleIsTheReferenceRecipe(t *testing.T) {
	if got, err := (Experiment{}).Over("../../../docs/experiment.toml"); err != nil || !reflect.DeepEqual(got, Reference.Default()) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestSettingsOutOfRangeAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"version = 2":                   "version",
		`recipe = "best"`:               "recipe",
		"clutter.frequency = nan":       "clutter: frequency",
		"retina.azimuths = 25":          "retina: azimuths",
		"train.where.batch = 100":       "train.where: batch",
		`decision.policy = "avg"`:       "decision: policy",
		"eval.eccentricities = [4, 51]": "eval: eccentricities",
		"eval.contrasts = []":           "eval: contrasts",
	} {
		path := filepath.Join(t.TempDir(), "e.toml")
		must.Get(0, os.WriteFile(path, []byte(line), 0o600))
		if _, err := Reference.Default().Over(path); err == nil || !strings.Contains(err.Error(), "e.toml: "+want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// FuzzExperiment checks that accepted settings hold no NaN or infinity, and read back
// as they are written.
func FuzzExperiment(f *testing.F) {
	files, _ := filepath.Glob("../../../docs/ablation/*.toml")
	for _, file := range append(files, "../../../docs/experiment.toml") {
		text := must.Get(os.ReadFile(file))
		f.Add(text)
	}
	for _, text := range []string{"retina.knee = inf", "clutter.amplitude = nan", "train.what.learning_rate = inf", "eval.contrasts = [nan]", "eval.saccades = []"} {
		f.Add([]byte(text))
	}
	path := filepath.Join(f.TempDir(), "experiment.toml")
	f.Fuzz(func(t *testing.T, text []byte) {
		rewrite := func(text []byte) ([]byte, error) {
			must.Get(0, os.WriteFile(path, text, 0o644))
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
