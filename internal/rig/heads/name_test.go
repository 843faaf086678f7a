package heads

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for text, want := range map[string][2]string{
		"none":                    {"none", "none"},
		"pca9685":                 {"pca9685", "pca9685"},
		"pimoroni":                {"pimoroni", "pimoroni"},
		"pwm":                     {"pwm", "pwm"},
		"visca://camera.example/": {"visca", "visca://camera.example:52381"},
		"visca://[2001:db8::1]:9": {"visca", "visca://[2001:db8::1]:9"},
	} {
		name := named(t, text)
		if got := [2]string{name.Kind(), name.String()}; got != want || named(t, name.String()) != name {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
	if named(t, "none") != (Name{}) {
		t.Error("none is not the zero value")
	}
}

func TestBadNames(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "pca9685, pimoroni, pwm or visca://",
		"rtsp://me:secret@camera": "unknown head",
		"visca":                   "needs the camera's address",
		"visca://":                "HOST or HOST:PORT",
		"visca://me:secret@a:1":   "HOST or HOST:PORT",
		"visca://a:99999":         "from 1 to 65535",
	} {
		err := new(Name).UnmarshalText([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}
