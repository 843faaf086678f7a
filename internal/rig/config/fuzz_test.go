package config

import (
	"bytes"
	"strings"
	"testing"

	"example.org/saccade/internal/files/tomlfile"
)

// FuzzConfig checks that a file is refused by name, or else can take a calibration:
// editing one key changes that key and no other.
func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Add(bytes.ReplaceAll(sample, []byte("\n"), []byte("\r\n")))
	for _, text := range []string{
		"", "version = 2", "head.pan.gain = 2 # dotted", "head = {pan = {}, latency_ms = 1}", "\ufeff[HEAD.'pan']\nGain = 0x2",
		"[head.pan]\n[head]\nswapped = true", "[camera]\nroll_deg = nan", "[sim]\nrotation_deg = 45", "[[head]]",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		want, err := decode("rig.toml", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "config: rig.toml") {
				t.Fatalf("the file is not named in %q", err)
			}
			return
		}
		want.Head.Pan.Gain, want.Head.Latency, want.Calibration.Head = 1.25, 80, Simulated
		for key, value := range map[string]any{"head.pan.gain": 1.25, "head.latency_ms": 80.0, "calibration.head": Simulated} {
			if text, err = tomlfile.Set(text, key, value); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := decode("rig.toml", text); err != nil || got != want {
			t.Fatalf("after the edits %q gives %+v, %v", text, got, err)
		}
	})
}
