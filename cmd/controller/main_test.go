package main

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/controller"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/train/scene/scenetest"
)

func TestMain(m *testing.M) {
	rpicamtest.Main()
	testscript.Main(m, map[string]func(){"controller": main})
}

// TestScripts runs the real program through the sessions in testdata/script.
func TestScripts(t *testing.T) {
	root := must.Get(filepath.Abs("../.."))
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

// FuzzFlags gives a text to each flag that has a syntax of its own.
func FuzzFlags(f *testing.F) {
	for _, text := range []string{
		"", "40:200", ":8", "nan:inf", "200:40", "290, 110, 56, 204", "-5,0,9,9", "0,0,-1,5", "9223372036854775807,0,9,9", "1.5GB", "500 mb", "nanGB", "1e30GB",
		"stall@2s+1.5s", "dark@0", "bus@-1s", "none", "pwm", "visca://[::1]:7/", "visca://me:secret@cam",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		readsBack(t, text, func(s controller.Sizes) (string, bool) {
			return fmt.Sprint(s.Min, ":", s.Max), (s.Min == 0 || s.Min >= controller.LeastSize) && (s.Max == 0 || s.Max >= s.Min) && max(s.Min, s.Max) <= math.MaxFloat64
		})
		readsBack(t, text, func(b box) (string, bool) {
			return fmt.Sprintf("%d,%d,%d,%d", b.Min.X, b.Min.Y, b.Dx(), b.Dy()), min(b.Dx(), b.Dy()) >= 1
		})
		readsBack(t, text, func(s record.Size) (string, bool) { return s.String(), s >= record.MB })
		readsBack(t, text, func(f sim.Fault) (string, bool) {
			return fmt.Sprintf("%s@%v+%v", f.Trouble, f.At, f.For), min(f.At, f.For) >= 0
		})
		readsBack(t, text, func(n heads.Name) (string, bool) { return n.String(), n.Kind() != "" })
	})
}

// readsBack checks that a flag, if it accepts a text, is sound and reads back as it is written.
func readsBack[T comparable, P interface {
	*T
	encoding.TextUnmarshaler
}](t *testing.T, text string, describe func(T) (written string, sound bool)) {
	t.Helper()
	var value, again T
	if P(&value).UnmarshalText([]byte(text)) != nil {
		return
	}
	written, sound := describe(value)
	if err := P(&again).UnmarshalText([]byte(written)); !sound || err != nil || again != value {
		t.Errorf("%q is the %T %q, which reads as %v, %v", text, value, written, again, err)
	}
}
