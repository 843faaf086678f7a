package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/saccade/actuator"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/rig/calibration"
	"example.org/saccade/internal/rig/config"
)

// firstSample is the axes of the sample that the first release installs and calibrates into.
const firstSample = `[head.pan]
min_deg = -20 # * travel limits. Narrow them freely; a servo held against its end stop overheats
max_deg = 20 # *
[head.tilt]
min_deg = -20 # *
max_deg = 20 # *
`

func TestAnOwnersLimitsOutlastCalibration(t *testing.T) {
	result := calibrate.Result{Head: actuator.DefaultOpts, FieldOfView: 60}
	result.Head.Pan.Range = actuator.Range{Min: actuator.Angle(-77), Max: actuator.Angle(77)}
	for name, c := range map[string]struct {
		text          string
		before, after [2]float64
	}{
		"none":                 {"", [2]float64{-20, 20}, [2]float64{-77, 77}},
		"typed":                {"[head.pan]\nmin_deg = -30\nmax_deg = 90", [2]float64{-30, 90}, [2]float64{-30, 77}},
		"typed as the default": {"[head.pan]\nmin_deg = -20\nmax_deg = 20", [2]float64{-20, 20}, [2]float64{-20, 20}},
		"the first sample":     {firstSample, [2]float64{-20, 20}, [2]float64{-77, 77}},
		"that from Windows":    {"\ufeff" + strings.ReplaceAll(firstSample, "\n", "\r\n"), [2]float64{-20, 20}, [2]float64{-77, 77}},
		"that, edited":         {strings.Replace(firstSample, "max_deg = 20", "max_deg = 35", 1), [2]float64{-20, 35}, [2]float64{-20, 35}},
		"that, calibrated":     {strings.ReplaceAll(firstSample, "20", "60") + "[calibration]\nhead = 'pwm'", [2]float64{-60, 60}, [2]float64{-60, 60}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "rig.toml")
			if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			expect := func(want [2]float64) config.Config {
				settings, err := config.Load(path)
				if pan := settings.Head.Opts().Pan; err != nil || pan.Min != actuator.Angle(want[0]) || pan.Max != actuator.Angle(want[1]) {
					t.Fatalf("pan %v, %v; want %v", pan.Range, err, want)
				}
				return settings
			}
			before := expect(c.before)
			if err := config.Update(path, before, calibration.Apply(before, "pwm", result)); err != nil {
				t.Fatal(err)
			}
			expect(c.after)
		})
	}
}

func TestACalibrationIsForOneVISCACamera(t *testing.T) {
	const porch, garage = "visca://porch:52381", "visca://garage:52381"
	settings := calibration.Apply(config.Default(), porch, calibrate.Result{Head: actuator.DefaultOpts})
	_, same := settings.Rig(porch)
	_, other := settings.Rig(garage)
	settings.Calibration.Head = "visca" // as the first release wrote it
	if _, unnamed := settings.Rig(garage); same != nil || other == nil || unnamed != nil {
		t.Errorf("the same camera: %v; another: %v; with no address: %v", same, other, unnamed)
	}
}

func TestAFirstReleasesVISCACalibrationKeepsItsScale(t *testing.T) {
	for text, want := range map[string]float64{
		"calibration.head = 'visca'":                           14.4,
		"calibration.head = 'visca'\nvisca.counts_per_deg = 0": 0,
		"calibration.head = 'visca://porch:52381'":             0,
	} {
		if c, err := load(t, text); err != nil || c.VISCA.CountsPerDegree != want {
			t.Errorf("%q: %g counts, %v", text, c.VISCA.CountsPerDegree, err)
		}
	}
}
