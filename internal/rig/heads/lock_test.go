package heads

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/internal/process/must"
)

const headVariable = "SACCADE_TEST_DRIVE_HEAD"

// TestOtherProcess is the body of the process that TestTwoProcesses starts.
func TestOtherProcess(t *testing.T) {
	name := os.Getenv(headVariable)
	if name == "" {
		t.Skip("run by TestTwoProcesses")
	}
	if os.Getuid() == 0 {
		const nobody = 65534 // to show that the lock needs no root, and holds across users
		must.Do(t, syscall.Setuid(nobody))
	}
	device := must.Get(Open(named(t, name), Default(), 1))
	defer device.Close()
	must.Do(t, device.Set(actuator.Angles{170 * physic.Degree}))
	fmt.Println("driving")
	_, _ = io.Copy(io.Discard, os.Stdin) // until it is killed, or the parent ends
}

func TestTwoProcesses(t *testing.T) {
	camera := viscatest.Start(t, viscatest.Common)
	name := named(t, "visca://"+camera.Address())
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestOtherProcess$")
	other.Env = append(os.Environ(), headVariable+"="+name.String())
	_, err := other.StdinPipe()
	must.Do(t, err)
	output := must.Get(other.StdoutPipe())
	must.Do(t, other.Start())
	lines := bufio.NewReader(output)
	if line, _ := lines.ReadString('\n'); line != "driving\n" {
		rest, _ := io.ReadAll(lines)
		t.Fatalf("the other process said %s%s", line, rest)
	}

	if _, err := Open(name, Default(), 1); !errors.Is(err, ErrBusy) || !strings.Contains(err.Error(), "stop that one") {
		t.Fatalf("got %v, want ErrBusy with the remedy", err)
	}

	must.Do(t, other.Process.Kill())
	_ = other.Wait() // reports the kill
	device := must.Get(Open(name, Default(), 1))
	defer device.Close()
	if !camera.State().Moving {
		t.Fatal("the move ended by itself")
	}
	if must.Do(t, device.Release()); camera.State().Moving {
		t.Error("still moving after Release")
	}
}

func TestLockFileIsReadableByOtherUsers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	defer syscall.Umask(syscall.Umask(0o077))
	lock := must.Get(lockFile(path))
	defer lock.Close()
	info, err := os.Stat(path)
	if must.Do(t, err); info.Mode().Perm() != 0o444 {
		t.Errorf("got mode %v", info.Mode())
	}
}
