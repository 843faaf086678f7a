package rpicam_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/camera/rpicam"
	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/internal/process/must"
)

func TestTheProgramDiesWithAKilledParent(t *testing.T) {
	const asParent = "RPICAM_TEST_PARENT"
	if os.Getenv(asParent) != "" {
		dev := must.Get(rpicam.Open(t.Context(), rpicam.Opts{}))
		take(t, dev, 3)
		time.Sleep(100 * time.Millisecond) // until it has stalled, and so cannot notice the broken pipe
		t.Fatal(syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
	rpicamtest.Install(t, "rpicam-vid", module2(rpicamtest.Stalls))
	parent := exec.Command("/proc/self/exe", "-test.run", t.Name())
	parent.Env = append(os.Environ(), asParent+"=1")
	if out, err := parent.CombinedOutput(); err == nil || err.Error() != "signal: killed" {
		t.Fatalf("the parent ended with %v: %s", err, out)
	}
	pid := rpicamtest.LastRun(t).PID
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		// An orphan stays a zombie where nothing reaps it, as in a container.
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the program was left behind", syscall.Kill(pid, syscall.SIGKILL))
		}
	}
}
