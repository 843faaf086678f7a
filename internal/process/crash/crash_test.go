package crash

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/internal/process/must"
)

// ends are the ways in which this program, run again, may end.
var ends = map[string]func(){
	"panic":       func() { go panic("on another goroutine") },
	"fatal error": func() { new(sync.Mutex).Unlock() },
	"SIGSEGV":     func() { _ = syscall.Kill(os.Getpid(), syscall.SIGSEGV) },
	"quit":        func() { _ = exec.Command("sh", "-c", "kill -QUIT $PPID").Run() },
}

func TestMain(m *testing.M) {
	if end := ends[os.Args[len(os.Args)-1]]; end != nil {
		ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGABRT) // as the controller does
		Prepare()
		end()
		<-ctx.Done()
		return
	}
	m.Run()
}

// run allows a core dump.
func run(t *testing.T, end string) (syscall.WaitStatus, string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	program := must.Get(os.Executable())
	cmd := exec.CommandContext(ctx, "sh", "-c", `ulimit -c "$(ulimit -Hc)"; GOTRACEBACK= exec "$@"`, "sh", program, end)
	cmd.Dir = t.TempDir()
	said, _ := cmd.CombinedOutput() // the status tells
	return cmd.ProcessState.Sys().(syscall.WaitStatus), string(said)
}

func TestACrashAbortsWithItsCauseAndNoDump(t *testing.T) {
	for _, cause := range []string{"panic", "fatal error", "SIGSEGV"} {
		status, said := run(t, cause)
		if status.Signal() != syscall.SIGABRT || status.CoreDump() || !strings.HasPrefix(said, cause) || strings.Contains(said, "SIGQUIT") {
			t.Errorf("%s ends with status %#x, and says %.200q", cause, status, said)
		}
	}
}

func TestQuitIsAnOrderlyEnd(t *testing.T) {
	if status, said := run(t, "quit"); status != 0 {
		t.Errorf("it ends with status %#x, and says %.200q", status, said)
	}
}
