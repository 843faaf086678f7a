package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// endsQuietlyWithNoReader runs the program as if head had gone from the other end of its output.
func endsQuietlyWithNoReader(t *testing.T, args ...string) {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(0, err)
	defer writer.Close()
	must(0, reader.Close())
	var said strings.Builder
	cmd := exec.CommandContext(t.Context(), "controller", args...)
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
		endsQuietlyWithNoReader(t, args...)
	}
}

func TestTheHeadIsStoppedWhenTheReaderHasGone(t *testing.T) {
	ptz, head := slowRig(t, "")
	endsQuietlyWithNoReader(t, append(head, "--camera", "rpicam", "--trace")...)
	if state := ptz.State(); state.At[0] == 0 || state.Goal[0] > 100 {
		t.Errorf("the head has not set off, or goes on: %+v", state)
	}
}
