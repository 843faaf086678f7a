package teach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/teach/teachtest"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lesson returns a job for a green and a red oval, twice as wide as high.
func lesson(t *testing.T, effort float64, reds int) Job {
	dir := t.TempDir()
	check(t, teachtest.Write(filepath.Join(dir, "green", "1.png"), teachtest.Oval(80, 40, teachtest.Green)))
	for i := range reds {
		check(t, teachtest.Write(filepath.Join(dir, "red", fmt.Sprint(i, ".png")), teachtest.Oval(60+2*i, 30+i, teachtest.Red)))
	}
	return Job{
		Dir: dir, Out: filepath.Join(t.TempDir(), "pack"), Effort: effort, Turn: 10, Seed: 1, Feed: fovea.Opts{Deviation: 1},
		Log: io.Discard, Progress: func(Progress) {}, Note: func(string) {}, Skip: func(err error) { t.Error(err) },
	}
}

func frameOf(t *testing.T, picture image.Image) camera.Frame {
	path := filepath.Join(t.TempDir(), "frame.png")
	check(t, teachtest.Write(path, picture))
	return must(capture.ReadPicture(path))
}

// wantBothFound searches a picture that is none of the training's.
func wantBothFound(t *testing.T, dir string) {
	t.Helper()
	eye := must(must(models.Load(os.DirFS(dir))).Open(onnxrt.Open))
	defer func() { check(t, eye.Close()) }()
	opts := controller.DefaultOpts(eye.Manifest())
	opts.All = true
	places := map[string]image.Point{"red": {80, 70}, "green": {220, 170}}
	frame := frameOf(t, teachtest.Room(map[image.Point]*image.NRGBA{
		places["red"]: teachtest.Oval(100, 50, teachtest.Red), places["green"]: teachtest.Oval(100, 50, teachtest.Green),
	}))
	answers := events.Answers(events.Source{}, eye.Manifest(), must(must(controller.NewSeeker(eye, opts)).Picture(&frame)))
	for _, a := range answers {
		at := places[a.Guess]
		if len(answers) != 2 || !a.Found || math.Hypot(a.X-float64(at.X), a.Y-float64(at.Y)) > 15 || math.Abs(a.Size-50) > 17 || math.Abs(a.Width/a.Size-2) > 0.1 {
			t.Errorf("of %d answers: %v, %g wide", len(answers), a, a.Width)
		}
	}
}

func TestTargetsThatDifferOnlyInColourAreFound(t *testing.T) {
	t.Parallel()
	job, notes, last := lesson(t, 0.08, 10), "", Progress{}
	job.Note = func(text string) { notes += text }
	job.Progress = func(p Progress) {
		if p.Done < last.Done {
			t.Errorf("progress went from %v back to %v", last, p)
		}
		last = p
	}
	report := must(Run(t.Context(), job))
	wantBothFound(t, job.Out)
	if !strings.Contains(notes, "green has far fewer pictures than red, 1 against 10") || last.SecondsLeft == nil {
		t.Errorf("notes %q, last progress %v", notes, last)
	}
	if report.Labels[0].HeldBack != 0 || report.Labels[1].HeldBack != 2 || report.Accuracy == nil || *report.Accuracy < 0.5 ||
		!strings.Contains(report.String(), "too few to say") {
		t.Error(report)
	}
	must(png.Decode(bytes.NewReader(must(os.ReadFile(report.Sheet)))))
}

func TestAClassifierIsKeptAsWhat(t *testing.T) {
	t.Parallel()
	job := lesson(t, 0.08, 1)
	job.What = filepath.Join(t.TempDir(), "mine.onnx")
	check(t, os.WriteFile(job.What, teachtest.Classifier(20), 0o666))
	if report := must(Run(t.Context(), job)); report.Accuracy != nil || !strings.Contains(report.String(), "0: 100%") {
		t.Error(report)
	}
	if !bytes.Equal(must(os.ReadFile(filepath.Join(job.Out, models.WhatFile))), teachtest.Classifier(20)) {
		t.Error("the classifier was changed")
	}
	wantBothFound(t, job.Out)

	check(t, os.Rename(filepath.Join(job.Dir, "red"), filepath.Join(job.Dir, "crimson")))
	if _, err := Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "in the order crimson, green") {
		t.Errorf("with the labels in another order: %v", err)
	}
}

func TestAnInterruptedTeachingLeavesTheOldPackAndResumes(t *testing.T) {
	t.Parallel()
	job := lesson(t, 0.01, 1)
	must(Run(t.Context(), job))
	manifest := filepath.Join(job.Out, models.ManifestFile)
	first := must(os.ReadFile(manifest))

	ctx, cancel := context.WithCancel(t.Context())
	interrupted := job
	interrupted.Progress = func(p Progress) {
		if p.Stage == "What" {
			cancel()
		}
	}
	if _, err := Run(ctx, interrupted); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	must(models.Load(os.DirFS(job.Out)))

	var log bytes.Buffer
	job.Log = &log
	check(t, os.WriteFile(manifest, nil, 0o666))
	must(Run(t.Context(), job))
	if !bytes.Equal(first, must(os.ReadFile(manifest))) || !strings.Contains(log.String(), "Where: resuming at step 10 of 10") {
		t.Errorf("another pack, or from the start: %s", &log)
	}
	if left := must(filepath.Glob(job.Out + "*")); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCutLeavesNoTargetInTheBackground(t *testing.T) {
	dir, ball := t.TempDir(), teachtest.Oval(40, 40, teachtest.Red)
	frame := frameOf(t, teachtest.Room(map[image.Point]*image.NRGBA{{60, 60}: ball, {230, 150}: teachtest.Oval(50, 50, teachtest.Red), {150, 200}: teachtest.Oval(70, 12, color.Black)}))
	box := image.Rect(36, 36, 84, 84)
	check(t, errors.Join(Cut(dir, &frame, "ball", box), Cut(dir, &frame, "ball", box)))
	if crops := must(capture.List(filepath.Join(dir, "ball"))); len(crops) != 2 || must(capture.ReadCutout(crops[0])).NRGBAAt(24, 24) != teachtest.Red {
		t.Errorf("the crops are %v", crops)
	}
	background := must(capture.ReadCutout(must(capture.List(filepath.Join(dir, "_background")))[0]))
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
