package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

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
			var printed bytes.Buffer
			folder := t.TempDir()
			steps := filepath.Join(folder, record.StepsFile)
			run := exec.CommandContext(t.Context(), "controller", "--sim", "--json", "--motion=swing", "--follow=1h", "--record", folder,
				fmt.Sprint("--seed=", i), fmt.Sprint("--real-time=", i%2 == 0))
			if run.Stdout = &printed; run.Start() != nil {
				t.Fatal("the controller did not start")
			}
			for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
				if info, err := os.Stat(steps); err == nil && info.Size() > 0 {
					break
				}
			}
			time.Sleep(time.Duration(rng.Int64N(int64(2 * time.Second))))
			_, _ = run.Process.Kill(), run.Wait() // which says that it was killed
			said, err := exec.Command("controller", "replay", folder).CombinedOutput()
			if err != nil || !bytes.Contains(said, []byte("exactly as recorded")) || !bytes.HasSuffix(said, []byte("cut off\n")) {
				t.Fatalf("%v: %s", err, said)
			}
			written, _ := os.ReadFile(steps)
			lost = max(lost, max(lastFrame(printed.Bytes()), lastFrame(written))-lastFrame(written))
		})
	}
	t.Logf("%d kills; the most frames that had been reported and were not kept: %d", *kills, lost)
}
