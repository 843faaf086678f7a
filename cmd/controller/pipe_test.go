package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/camera/rpicam/rpicamtest"
)

// endsQuietlyWithNoReader runs the program as if head had gone from the other end of its output.
func endsQuietlyWithNoReader(t *testing.T, program string, args ...string) {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(0, err)
	defer writer.Close()
	must(0, reader.Close())
	var said strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = writer, &said, append(os.Environ(), "SACCADE_HOME="+t.TempDir())
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 141 || strings.Contains(said.String(), "controller:") {
		t.Errorf("%q: %v, and it said %q", args, err, &said)
	}
}

func TestEveryCommandEndsQuietlyWhenItsReaderHasGone(t *testing.T) {
	t.Parallel()
	recording := filepath.Join(t.TempDir(), "run")
	must(exec.Command("controller", "--camera", "testdata/card.mp4", "--record", recording).Output())
	for _, args := range [][]string{
		{"--help"}, {"version"}, {"doctor"}, {"--synthetic", "--json"}, {"search", "testdata/card.mp4"},
		{"--camera", "testdata/card.mp4"}, {"replay", recording},
		{"--camera", "testdata/card.mp4", "--expect", "testdata/card.toml"},
	} {
		endsQuietlyWithNoReader(t, "controller", args...)
	}
}

func TestTheHeadIsStoppedWhenTheReaderHasGone(t *testing.T) {
	program := must(exec.LookPath("controller"))
	rpicamtest.Install(t, "rpicam-vid", rpicamtest.Pi{Sensor: "imx219", Align: 64})
	ptz := viscatest.Start(t, viscatest.Common)
	ptz.SetFullSpeed(1) // so it is still on its way home
	settings := filepath.Join(t.TempDir(), "rig.toml")
	must(0, os.WriteFile(settings, []byte("head.pan.centre_deg = 140\ncamera.width = 128"), 0o600))
	endsQuietlyWithNoReader(t, program, "--camera", "rpicam", "--actuator", "visca://"+ptz.Address(), "--config", settings, "--trace")
	if state := ptz.State(); state.At[0] == 0 || state.Goal[0] > 100 {
		t.Errorf("the head has not set off, or goes on: %+v", state)
	}
}
