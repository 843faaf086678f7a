package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.org/saccade/internal/native/ort"
)

// ONNX Runtime reports to its makers unless it is told not to, whatever the user's environment says.
func TestARunOpensNoConnectionAndLeavesNoIdentifier(t *testing.T) {
	t.Parallel()
	home, calls := t.TempDir(), filepath.Join(t.TempDir(), "calls")
	// Every socket is refused as well as noted, so that not even a failing run reaches the network.
	cmd := exec.Command("strace", "-f", "-o", calls, "-e", "trace=socket,openat", "-e", "inject=socket:error=EACCES",
		"controller", "search", "testdata/card.mp4", "testdata/pictures/seven/plain.png")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "SACCADE_ONNXRUNTIME=" + ort.Library(), "ORT_DISABLE_TELEMETRY=0"}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "plain.png: 7 at") {
		t.Fatalf("%v: %s", err, out)
	}
	trace := must(os.ReadFile(calls))
	if !strings.Contains(string(trace), ort.Library()) {
		t.Fatal("the trace does not show the runtime being loaded")
	}
	if found := regexp.MustCompile(`(?m)^.*(socket\(AF_INET|O_CREAT).*$`).FindAll(trace, 5); found != nil {
		t.Errorf("the run made %s", found)
	}
	if left := must(os.ReadDir(home)); len(left) > 0 {
		t.Errorf("the run left %v", left)
	}
}
