package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/camera"
	"example.org/saccade/internal/config"
	"example.org/saccade/internal/tomlfile"
)

const sample = "../../docs/saccade.toml"

func load(t *testing.T, text string) (config.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rig.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path)
}

func TestSampleEqualsTheDefaults(t *testing.T) {
	if got, err := config.Load(sample); err != nil || got != config.Default() {
		t.Errorf("got %+v, %v; want %+v", got, err, config.Default())
	}
	var alone config.Config
	if err := tomlfile.Read(sample, &alone); err != nil || alone != config.Default() {
		t.Errorf("the sample leaves a key out: got %+v, %v", alone, err)
	}
}

func TestEmptyFileGivesThePackagesDefaults(t *testing.T) {
	c, err := load(t, "")
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Head.Opts(); !reflect.DeepEqual(got, actuator.DefaultOpts) {
		t.Errorf("head: got %+v", got)
	}
	if got := c.PCA9685.Opts(); got != pca9685.DefaultOpts {
		t.Errorf("pca9685: got %+v", got)
	}
}

func TestKeysReachTheOptions(t *testing.T) {
	c, err := load(t, "\ufeff"+strings.ReplaceAll(`
[head]
speed_deg_per_s = 200
delay_ms = 12.5
settle_ms = 0
pan = {min_deg = -80, max_deg = 70}
tilt.max_deg = 10
[pca9685]
address = 0x41
[pca9685.tilt]
channel = 7
reversed = true
centre_us = 1450
gain_us_per_deg = 9.72
min_pulse_us = 575
max_pulse_us = 2325
`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	head := actuator.Opts{
		Pan:   actuator.Range{Min: -80 * physic.Degree, Max: 70 * physic.Degree},
		Tilt:  actuator.Range{Min: -30 * physic.Degree, Max: 10 * physic.Degree},
		Speed: 200 * actuator.DegreePerSecond,
		Delay: 12500 * time.Microsecond,
	}
	if got := c.Head.Opts(); !reflect.DeepEqual(got, head) {
		t.Errorf("head: got %+v, want %+v", got, head)
	}
	chip := pca9685.Opts{Address: 0x41, Pan: pca9685.DefaultOpts.Pan, Tilt: pca9685.Axis{
		Channel: 7, Reversed: true, Centre: 1450 * time.Microsecond, PerDegree: 9720 * time.Nanosecond,
		MinPulse: 575 * time.Microsecond, MaxPulse: 2325 * time.Microsecond,
	}}
	if got := c.PCA9685.Opts(); got != chip {
		t.Errorf("pca9685: got %+v, want %+v", got, chip)
	}
}

func TestBadFilesAreRefusedInOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"[pca9685.pan]\ncenter_us = 1500":     `rig.toml:2: unknown key "pca9685.pan.center_us"`,
		"version = 2\n[future]\nkey = 1":      "version = 2",
		"camera.rotation_deg = 45":            "camera.rotation_deg = 45",
		"camera.field_of_view_deg = 180":      "camera.field_of_view_deg = 180",
		"head.speed_deg_per_s = 0":            "head.speed_deg_per_s = 0",
		"head.delay_ms = -1":                  "head.delay_ms = -1",
		"head.tilt.min_deg = 40":              "head.tilt.min_deg = 40",
		"head.pan.max_deg = 100":              "head.pan goes to 100 degrees",
		"pca9685.tilt.gain_us_per_deg = 40":   "head.tilt goes to -30 degrees",
		"pca9685.pan.gain_us_per_deg = -11.1": "pca9685.pan.gain_us_per_deg = -11.1",
		"pca9685.pan.centre_us = 1.5":         "pca9685.pan.centre_us = 1.5",
		"pca9685.bus = -1":                    "pca9685.bus = -1",
		"pca9685.address = 40":                "address 0x28 must be from 0x40",
		"pca9685.pan.channel = 1":             "both on channel 1",
	} {
		_, err := load(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want one line with %q", text, err, want)
		}
	}
}

// floatKeys finds the keys by reflection, so that a new one cannot go unchecked.
func floatKeys(section reflect.Type, prefix string) (keys []string) {
	for _, field := range reflect.VisibleFields(section) {
		key := prefix + field.Tag.Get("toml")
		if field.Type.Kind() == reflect.Struct {
			keys = append(keys, floatKeys(field.Type, key+".")...)
		} else if field.Type.Kind() == reflect.Float64 {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestEveryFloatRefusesNaNAndInfinity(t *testing.T) {
	keys := floatKeys(reflect.TypeFor[config.Config](), "")
	if len(keys) == 0 {
		t.Fatal("found no keys")
	}
	for _, key := range keys {
		for _, value := range []string{"nan", "inf", "-inf"} {
			_, err := load(t, key+" = "+value)
			if name := key[strings.LastIndex(key, ".")+1:]; err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%s = %s: got %v", key, value, err)
			}
		}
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
