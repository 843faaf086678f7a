package config_test

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/rig/calibration"
	"example.org/saccade/internal/rig/config"
)

const sample = "saccade.toml"

// write returns the path of a new file.
func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rig.toml")
	must.Do(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheSampleHoldsEveryDefault(t *testing.T) {
	if got, err := config.Load(sample); err != nil || got != config.Default() {
		t.Errorf("got %+v, %v; want %+v", got, err, config.Default())
	}
	var tables map[string]any
	must.Do(t, tomlfile.Read(sample, &tables))
	for key := range keys(reflect.TypeFor[config.Config](), "") {
		var value any = tables
		for part := range strings.SplitSeq(key, ".") {
			table, _ := value.(map[string]any)
			value = table[part]
		}
		if value == nil {
			t.Errorf("the sample leaves out %s", key)
		}
	}
	if got := config.Default().Head.Opts(); got != actuator.DefaultOpts {
		t.Errorf("the default head is %+v", got)
	}
}

func TestACalibrationIsSavedAmongTheUsersOwnLinesAndHoldsOnlyForItsRig(t *testing.T) {
	const mine = "\ufeff# my rig\r\n[camera]\r\nmirror = true # it looks into one\r\n[head]\r\npan.gain = 2\r\nmax_speed_deg_per_s = 400\r\n"
	dir := t.TempDir()
	file, link := filepath.Join(dir, "rig.toml"), filepath.Join(dir, "link.toml")
	must.Do(t, errors.Join(os.WriteFile(file, []byte(mine), 0o600), os.Symlink(file, link)))
	result := calibrate.Result{Head: actuator.DefaultOpts, FieldOfView: 50, Turned: true}
	result.Head.Swapped, result.Head.Pan.Gain, result.Head.Tilt.Backlash = true, 0.875, actuator.Angle(1.5)
	before, _ := config.LoadOrDefault(link)
	must.Do(t, config.Update(link, before, calibration.Apply(before, "pwm", result)))
	text, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	c, err := config.Load(file)
	if err != nil || c.Head.Opts() != result.Head || c.Camera.Orientation() != before.Camera.Orientation().Then(camera.Rotate90) ||
		info.Mode() != 0o600 || !strings.Contains(string(text), "# my rig\r\n[camera]\r\nmirror = true # it looks into one\r\n") {
		t.Errorf("%v, mode %v:\n%s", err, info.Mode(), text)
	}
	rig, err := c.Rig("pwm")
	_, otherHead := c.Rig("pca9685")
	c.Camera.Mirror = false
	if _, otherMount := c.Rig("pwm"); err != nil || !rig.Calibrated || rig.Explorer == nil || rig.FieldOfView != 50 || otherHead == nil || otherMount == nil {
		t.Errorf("%+v, %v; another head: %v; another mount: %v", rig, err, otherHead, otherMount)
	}
}

func TestBadFilesAreRefusedInOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"[head.pan]\ncenter_deg = 5":     `rig.toml:2: unknown key "head.pan.center_deg"`,
		"version = 2\n[future]\nkey = 1": "version = 2",
		"camera.rotation_deg = 45":       "camera.rotation_deg = 45",
		"camera.field_of_view_deg = 180": "camera.field_of_view_deg = 180",
		"camera.width = 7":               "width",
		"head.max_speed_deg_per_s = 0":   "head.max_speed_deg_per_s = 0",
		"head.latency_ms = -1":           "head.latency_ms = -1",
		"head.tilt.min_deg = 40":         "head.tilt.min_deg = 40",
		"pca9685.bus = -1":               "pca9685.bus = -1",
		"pca9685.address = 40":           "pca9685.address",
		"pca9685.first_channel = 1":      "first_channel",
		"sim.tilt.max_stop_deg = -50":    "sim.tilt.max_stop_deg = -50",
	} {
		_, err := config.Load(write(t, text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want one line with %q", text, err, want)
		}
	}
}

// keys finds the keys by reflection, so that a new one cannot go unchecked.
func keys(section reflect.Type, prefix string) map[string]reflect.Kind {
	kinds := map[string]reflect.Kind{}
	for _, field := range reflect.VisibleFields(section) {
		if key := prefix + field.Tag.Get("toml"); field.Type.Kind() != reflect.Struct {
			kinds[key] = field.Type.Kind()
		} else if !field.Anonymous {
			maps.Copy(kinds, keys(field.Type, key+"."))
		}
	}
	return kinds
}

func TestEveryFloatRefusesNaNAndInfinity(t *testing.T) {
	// The camera package checks these two, in its own words.
	words := map[string]string{"camera.frame_rate": "frame rate", "camera.focus_m": "focus"}
	tried := 0
	for key, kind := range keys(reflect.TypeFor[config.Config](), "") {
		for _, value := range []string{"nan", "inf", "-inf"} {
			if kind != reflect.Float64 || key == "camera.focus_m" && value == "inf" { // a lens can focus there
				continue
			}
			_, err := config.Load(write(t, key+" = "+value))
			if tried++; err == nil || !strings.Contains(err.Error(), cmp.Or(words[key], key[strings.LastIndex(key, ".")+1:])) {
				t.Errorf("%s = %s: got %v", key, value, err)
			}
		}
	}
	if tried < 80 {
		t.Errorf("only %d were tried", tried)
	}
}

// upright applies o, as camera.Orientation defines it, to the picture "ab/cd".
func upright(o camera.Orientation) string {
	a, b, c, d := "a", "b", "c", "d"
	if o&camera.MirrorX != 0 {
		a, b, c, d = b, a, d, c
	}
	if o&camera.MirrorY != 0 {
		a, b, c, d = c, d, a, b
	}
	if o&camera.Transpose != 0 {
		b, c = c, b
	}
	return a + b + "/" + c + d
}

func TestOrientationRotatesClockwiseThenMirrors(t *testing.T) {
	for rotation, want := range map[int][2]string{
		0:   {"ab/cd", "ba/dc"},
		90:  {"ca/db", "ac/bd"},
		180: {"dc/ba", "cd/ab"},
		270: {"bd/ac", "db/ca"},
	} {
		got := [2]string{
			upright(config.Camera{Rotation: rotation}.Orientation()),
			upright(config.Camera{Rotation: rotation, Mirror: true}.Orientation()),
		}
		if got != want {
			t.Errorf("%d degrees, plain and mirrored: got %v, want %v", rotation, got, want)
		}
	}
}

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
			path := write(t, c.text)
			expect := func(want [2]float64) config.Config {
				settings, err := config.Load(path)
				if pan := settings.Head.Opts().Pan; err != nil || pan.Min != actuator.Angle(want[0]) || pan.Max != actuator.Angle(want[1]) {
					t.Fatalf("pan %v, %v; want %v", pan.Range, err, want)
				}
				return settings
			}
			before := expect(c.before)
			must.Do(t, config.Update(path, before, calibration.Apply(before, "pwm", result)))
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
		if c, err := config.Load(write(t, text)); err != nil || c.VISCA.CountsPerDegree != want {
			t.Errorf("%q: %g counts, %v", text, c.VISCA.CountsPerDegree, err)
		}
	}
}
