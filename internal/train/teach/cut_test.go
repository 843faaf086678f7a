package teach

import (
	"errors"
	"image"
	"image/color"
	"path/filepath"
	"testing"

	rt "example.org/saccade/internal/record/recordtest"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/train/teach/teachtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func frameOf(t *testing.T, picture image.Image) camera.Frame {
	path := filepath.Join(t.TempDir(), "frame.png")
	check(t, teachtest.Write(path, picture))
	return rt.Must(capture.ReadPicture(path))
}

func TestCutLeavesNoTargetInTheBackground(t *testing.T) {
	dir, ball := t.TempDir(), teachtest.Oval(40, 40, teachtest.Red)
	frame := frameOf(t, teachtest.Room(map[image.Point]*image.NRGBA{{60, 60}: ball, {230, 150}: teachtest.Oval(50, 50, teachtest.Red), {150, 200}: teachtest.Oval(70, 12, color.Black)}))
	box := image.Rect(36, 36, 84, 84)
	check(t, errors.Join(Cut(dir, &frame, "ball", box), Cut(dir, &frame, "ball", box)))
	if crops := rt.Must(capture.List(filepath.Join(dir, "ball"))); len(crops) != 2 || rt.Must(capture.ReadCutout(crops[0])).NRGBAAt(24, 24) != teachtest.Red {
		t.Errorf("the crops are %v", crops)
	}
	background := rt.Must(capture.ReadCutout(rt.Must(capture.List(filepath.Join(dir, "_background")))[0]))
	for at, want := range map[image.Point]uint8{{60, 60}: 0, {230, 150}: 0, {150, 200}: 255, {150, 60}: 255} {
		if got := background.NRGBAAt(at.X, at.Y).A; got != want {
			t.Errorf("alpha at %v is %d", at, got)
		}
	}
	for _, label := range []string{"", " ", "..", "a/b", "_Background", "a\nb"} {
		if Cut(dir, &frame, label, box) == nil {
			t.Errorf("the label %q is taken", label)
		}
	}
}
