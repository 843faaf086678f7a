package main

import (
	"bytes"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The real program, with a stand-in for the Pi's camera and an emulated PTZ head that
// is slow enough to be caught on its way home.
func TestEveryExitStopsTheHeadAndReleaseDoesAfterAKill(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		ptz, head := slowRig(t)
		command := func(args ...string) *exec.Cmd {
			return exec.CommandContext(t.Context(), "controller", append(args, head...)...)
		}
		run, stderr := command("--camera", "rpicam"), new(bytes.Buffer)
		run.Stderr = stderr
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		for start := time.Now(); !ptz.State().Moving; time.Sleep(10 * time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatal("the head never sets off")
			}
		}
		if said, err := command("release").CombinedOutput(); err == nil || !strings.Contains(string(said), "in use by another process") {
			t.Errorf("a second process: %v, %s", err, said)
		}
		_ = run.Process.Signal(signal)
		if err := run.Wait(); signal == syscall.SIGKILL {
			if said, err := command("release").CombinedOutput(); err != nil {
				t.Errorf("release: %v, %s", err, said)
			}
		} else if err != nil {
			t.Errorf("%v: %v; %s", signal, err, stderr)
		}
		if state := ptz.State(); state.Goal[0] > 100 {
			t.Errorf("%v: the head goes on: %+v", signal, state)
		}
	}
}
