package experiment

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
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
		if err := os.WriteFile(path, []byte(line), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Reference.Default().Over(path); err == nil || !strings.Contains(err.Error(), "e.toml: "+want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}
