package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
)

var kills = flag.Int("kills", 2, "how many recordings to kill")

// lastFrame returns the highest frame number in some JSON lines: events, or steps.
func lastFrame(lines []byte) (last uint64) {
	for line := range bytes.Lines(lines) {
		var event struct{ Frame uint64 }
		var step struct{ Frame struct{ Seq uint64 } }
		_, _ = json.Unmarshal(line, &event), json.Unmarshal(line, &step) // one fits
		last = max(last, event.Frame, step.Frame.Seq)
	}
	return last
}

// Every other run is in virtual time, which spends much more of itself in writes.
func TestAKilledRecordingReplays(t *testing.T) {
	rng, lost := rand.New(rand.NewPCG(1, 1)), uint64(0)
	for i := range *kills {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			folder := t.TempDir()
			steps := filepath.Join(folder, record.StepsFile)
			run := spawn(t, exec.Command("controller", "--sim", "--json", "--motion=swing", "--follow=1h", "--record", folder,
				fmt.Sprint("--seed=", i), fmt.Sprint("--real-time=", i%2 == 0)))
			eventually(t, "the first step", func() bool {
				info, err := os.Stat(steps)
				return err == nil && info.Size() > 0
			})
			time.Sleep(rng.N(2 * time.Second))
			_ = run.end(os.Kill) // which says that it was killed
			said, err := exec.Command("controller", "replay", folder).CombinedOutput()
			if err != nil || !bytes.Contains(said, []byte("exactly as recorded")) || !bytes.HasSuffix(said, []byte("cut off\n")) {
				t.Fatalf("%v: %s", err, said)
			}
			kept := lastFrame(must.Get(os.ReadFile(steps)))
			lost = max(lost, max(lastFrame([]byte(run.stdout.String())), kept)-kept)
		})
	}
	t.Logf("%d kills; the most frames that had been reported and were not kept: %d", *kills, lost)
}

func TestASteeredRunReplaysInTheDashboard(t *testing.T) {
	folder := t.TempDir()
	run := startServed(t, "--sim", "--motion=swing", "--follow=1h", "--record", folder)
	run.reaches("following")
	for _, command := range []string{"stop", "resume"} {
		run.expect(http.StatusOK, "POST /api/"+command, "")
		run.runsOn(10)
	}
	if err := run.end(os.Interrupt); err != nil || !bytes.Contains(must.Get(os.ReadFile(filepath.Join(folder, record.StepsFile))), []byte(`"command":"stop"`)) {
		t.Fatalf("%v, or the stop is not in the recording", err)
	}
	shown := startAs(t, "controller", "replay", folder, "--listen", "0")
	shown.until("a frame", func(s servedStatus) bool { return s.Frame > 0 })
	shown.expect(http.StatusOK, "POST /api/pause", "")
	shown.expect(http.StatusConflict, "POST /api/home", "")
	shown.expect(http.StatusOK, "POST /api/resume", "")
	if err := shown.wait(); err != nil || !strings.Contains(shown.stdout.String(), "exactly as recorded") {
		t.Errorf("%v: %s", err, &shown.stdout)
	}
}
