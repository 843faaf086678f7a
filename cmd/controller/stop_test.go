package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/server/monitor"
)

const longDelays = "head.latency_ms = 3000\nhead.settle_ms = 3000"

// installCamera leaves only the controller and a stand-in for the Pi's camera on the path.
func installCamera(t *testing.T, pi rpicamtest.Pi) {
	programs := filepath.Dir(must.Get(exec.LookPath("controller")))
	rpicamtest.Install(t, "rpicam-vid", pi)
	t.Setenv("PATH", os.Getenv("PATH")+":"+programs)
}

// slowRig returns an emulated PTZ head that takes minutes to get home, and the flags that name it.
// The rig's file ends with timing.
func slowRig(t *testing.T, timing string) (*viscatest.Camera, []string) {
	settings := filepath.Join(t.TempDir(), "rig.toml")
	must.Get(0, os.WriteFile(settings, []byte("head.pan.centre_deg = 140\ncamera.width = 128\n"+timing), 0o600))
	installCamera(t, rpicamtest.Pi{Sensor: "imx219", Align: 64})
	t.Setenv("SACCADE_HOME", t.TempDir())
	ptz := viscatest.Start(t, viscatest.Common)
	ptz.SetFullSpeed(1)
	return ptz, []string{"--actuator", "visca://" + ptz.Address(), "--config", settings}
}

func release(head []string) ([]byte, error) {
	return exec.Command("controller", append([]string{"release"}, head...)...).CombinedOutput()
}

// restarted kills a program, and starts it again with the same folder of settings.
func (l *served) restarted(more ...string) *served {
	_ = l.end(syscall.SIGKILL)
	return startIn(l.t, l.settings, "controller", slices.Concat(l.cmd.Args[1:], more)...)
}

func TestAStoppedRigStartsStoppedUntilItIsResumed(t *testing.T) {
	ptz, head := slowRig(t, longDelays)
	moving := func() bool { return ptz.State().Moving }
	l := startServed(t, append(head, "--camera", "rpicam")...)
	eventually(t, "a move", moving)
	l.expect(http.StatusOK, "POST /api/stop", "")
	goal := ptz.State().Goal

	l = l.restarted()
	l.healthy()
	l.expect(http.StatusConflict, "POST /api/unpause", "")
	if s := l.runsOn(10); s.State != "stopped" || s.Servos != monitor.Released || ptz.State().Goal != goal || !strings.Contains(l.stderr.String(), "starts stopped") {
		t.Fatalf("%s, with the servos %s; the head is %+v", s.State, s.Servos, ptz.State())
	}
	l.expect(http.StatusOK, "POST /api/resume", "")
	eventually(t, "a move", moving)

	if l = l.restarted(); l.status().Hold != "" {
		t.Error("a rig that was resumed starts stopped")
	}
	l.expect(http.StatusOK, "POST /api/stop", "")
	if l = l.restarted("--resume"); l.status().Hold != "" {
		t.Error("--resume leaves it stopped")
	}
}

func TestASuspendedProcessLeavesNoHeadDriven(t *testing.T) {
	ptz, head := slowRig(t, longDelays)
	moving := func() bool { return ptz.State().Moving }
	run := startAs(t, "controller", append(head, "--camera", "rpicam")...)
	suspend := func(signal os.Signal) {
		eventually(t, "a move", moving)
		must.Get(0, run.cmd.Process.Signal(signal))
		eventually(t, "the suspension", func() bool {
			var state syscall.WaitStatus
			_, _ = syscall.Wait4(run.cmd.Process.Pid, &state, syscall.WUNTRACED|syscall.WNOHANG, nil)
			return state.Stopped()
		})
	}
	if suspend(syscall.SIGTSTP); moving() {
		t.Fatal("the head goes on after Ctrl-Z")
	}
	must.Get(0, run.cmd.Process.Signal(syscall.SIGCONT))
	suspend(syscall.SIGSTOP) // which no process can catch
	if said, err := release(head); err != nil || moving() {
		t.Errorf("release: %v, %s; the head is %+v", err, said, ptz.State())
	}
}

func TestAFailedReleaseIsReportedForAsLongAsItFails(t *testing.T) {
	ptz, head := slowRig(t, longDelays)
	l := startServed(t, append(head, "--camera", "rpicam")...)
	l.until("a move", func(s servedStatus) bool { return s.Servos == monitor.Driven && ptz.State().Moving })
	ptz.SetSilent(true)
	stopped := make(chan int)
	go func() {
		reply := l.open("POST /api/stop", "")
		_ = reply.Body.Close()
		stopped <- reply.StatusCode
	}()
	// The status does not wait for the stop.
	if s := l.until("the stop", func(s servedStatus) bool { return s.Hold == "stopped" }); s.Servos == monitor.Released || !s.Head.Driven {
		t.Errorf("the servos are %s, driven %v", s.Servos, s.Head.Driven)
	}
	if code := <-stopped; code != http.StatusInternalServerError {
		t.Errorf("the stop gave %d", code)
	}
	if s := l.runsOn(10); s.Servos != monitor.Unreleased || !s.Head.Driven {
		t.Errorf("the servos are %s, driven %v", s.Servos, s.Head.Driven)
	}
	ptz.SetSilent(false)
	if l.until("the release", func(s servedStatus) bool { return s.Servos == monitor.Released }); ptz.State().Moving {
		t.Error("the head goes on")
	}
}

// The real program, with a stand-in for the Pi's camera and an emulated PTZ head that
// is slow enough to be caught on its way home.
func TestEveryExitStopsTheHeadAndReleaseDoesAfterAKill(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		ptz, head := slowRig(t, longDelays)
		run := spawn(t, exec.Command("controller", append(head, "--camera", "rpicam")...))
		eventually(t, "a move", func() bool { return ptz.State().Moving })
		if said, err := release(head); err == nil || !strings.Contains(string(said), "in use by another process") {
			t.Errorf("a second process: %v, %s", err, said)
		}
		if err := run.end(signal); signal == syscall.SIGKILL {
			if said, err := release(head); err != nil {
				t.Errorf("release: %v, %s", err, said)
			}
		} else if err != nil {
			t.Errorf("%v: %v", signal, err)
		}
		if state := ptz.State(); state.Goal[0] > 100 {
			t.Errorf("%v: the head goes on: %+v", signal, state)
		}
	}
}

// endsQuietlyWithNoReader runs the program as if head had gone from the other end of its output.
func endsQuietlyWithNoReader(t *testing.T, args ...string) {
	t.Helper()
	reader, writer, err := os.Pipe()
	must.Get(0, err)
	defer writer.Close()
	must.Get(0, reader.Close())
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
	must.Get(exec.Command("controller", "--camera", "testdata/card.mp4", "--record", recording).Output())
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
