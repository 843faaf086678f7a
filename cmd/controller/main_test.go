package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/train/scene/scenetest"
)

func TestMain(m *testing.M) {
	rpicamtest.Main()
	testscript.Main(m, map[string]func(){"controller": main})
}

// TestScripts runs the real program through the sessions in testdata/script.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			// The runtime is found through these.
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", "SACCADE_ONNXRUNTIME"} {
				env.Setenv(name, os.Getenv(name))
			}
			env.Setenv("ROOT", root)
			env.Setenv("DATA", filepath.Join(root, "cmd", "controller", "testdata"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "between": between, "truncate": truncate, "corpus": corpus, "noise": noise},
	})
}

// exits CODE ARGS... runs the controller and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got, err := "exit status 0", ts.Exec("controller", args[1:]...)
	if err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// between FIELD LOW HIGH checks a number in the last event on stdout.
func between(ts *testscript.TestScript, _ bool, args []string) {
	lines := bytes.Split(bytes.TrimSpace([]byte(ts.ReadFile("stdout"))), []byte("\n"))
	var event map[string]any
	for _, line := range lines {
		event = nil
		ts.Check(json.Unmarshal(line, &event))
	}
	var low, high float64
	_, err := fmt.Sscan(args[1]+" "+args[2], &low, &high)
	ts.Check(err)
	if v, ok := event[args[0]].(float64); !ok || v < low || v > high {
		ts.Fatalf("%s is %v, want %g to %g", args[0], event[args[0]], low, high)
	}
}

// truncate FILE BYTES cuts a file off.
func truncate(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.ParseInt(args[1], 10, 64)
	ts.Check(err)
	ts.Check(os.Truncate(ts.MkAbs(args[0]), size))
}

// corpus DIR writes a small one.
func corpus(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(scenetest.Write(ts.MkAbs(args[0])))
}

// noise WIDTH HEIGHT FILE writes a PNG of it.
func noise(ts *testscript.TestScript, _ bool, args []string) {
	var size image.Point
	_, err := fmt.Sscan(args[0]+" "+args[1], &size.X, &size.Y)
	ts.Check(err)
	picture := image.NewGray(image.Rectangle{Max: size})
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	ts.Check(output.Edit.Write(ts.MkAbs(args[2]), func(w io.Writer) error { return png.Encode(w, picture) }))
}
