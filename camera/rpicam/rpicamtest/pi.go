// Package rpicamtest stands in for rpicam-vid, by running the test binary again
// under that name.
package rpicamtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/renameio/v2"

	"example.org/saccade/internal/process/must"
)

// Fault is a way for the camera to fail.
type Fault int

// The faults. Stalls and Cuts come half-way through the fourth frame.
const (
	Healthy Fault = iota
	Absent        // is not in the list
	Busy          // is in use, so it is listed without its crops and cannot be started
	Taken         // is listed as free, but cannot be started
	Silent        // gives no frame, and ignores interrupts
	Stalls        // falls silent
	Cuts          // exits
)

// Pi is a computer with a camera module.
type Pi struct {
	Sensor string // ov5647, imx219, imx708 or imx477
	Align  int    // rows are padded to a multiple of this: 64 up to the Pi 4, 128 on the Pi 5
	Fault  Fault
}

// Run is what one capture was asked for, and what came of it.
type Run struct {
	PID          int
	Mode         string  // as width x height : bits
	ViewX, ViewY float64 // the share of the sensor that the frames show
	FrameRate    float64
	LensPosition string
	Shutter      int
	Finished     bool // it was interrupted, and could write its last frame
}

const (
	folderVariable = "RPICAMTEST_FOLDER"
	piFile         = "pi.json"
	runFile        = "run.json"
)

// Main must begin TestMain. It returns unless this process is the stand-in.
func Main() {
	if !strings.HasSuffix(os.Args[0], "-vid") {
		return
	}
	if err := pretend(os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "ERROR: *** %v ***\n[0:00:09.1] [7]  INFO Camera closing\n", err)
		os.Exit(255)
	}
	os.Exit(0)
}

// Install makes the stand-in the only program on PATH, under the given name.
func Install(t testing.TB, name string, pi Pi) {
	dir := t.TempDir()
	self, err := os.Executable()
	must.Do(t, err)
	must.Do(t, os.Symlink(self, filepath.Join(dir, name)))
	t.Setenv("PATH", dir)
	t.Setenv(folderVariable, dir)
	t.Setenv("GORACE", "atexit_sleep_ms=0") // or each exit takes a second
	Set(t, pi)
}

// Set changes the computer for the runs that start from now on.
func Set(t testing.TB, pi Pi) { must.Do(t, save(piFile, pi)) }

// LastRun returns the latest capture.
func LastRun(t testing.TB) (r Run) {
	must.Do(t, load(runFile, &r))
	return r
}

func save(name string, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(os.Getenv(folderVariable), name), text, 0o600)
}

func load(name string, v any) error {
	text, err := os.ReadFile(filepath.Join(os.Getenv(folderVariable), name))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, v)
}
