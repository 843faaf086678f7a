//go:build !race

// The race detector makes these trainings five times slower, so `make test` runs them without it.

package teach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// lesson returns a job for a green and a red oval, twice as wide as high.
func lesson(t *testing.T, effort float64, reds int) Job {
	dir := t.TempDir()
	must.Do(t, writePNG(filepath.Join(dir, "green", "1.png"), oval(80, 40, green)))
	for i := range reds {
		must.Do(t, writePNG(filepath.Join(dir, "red", fmt.Sprint(i, ".png")), oval(60+2*i, 30+i, red)))
	}
	return Job{
		Dir: dir, Out: filepath.Join(t.TempDir(), "pack"), Effort: effort, Turn: 10, Seed: 1, Feed: fovea.Opts{Deviation: 1},
		Log: io.Discard, Progress: func(Progress) {}, Note: func(string) {}, Skip: func(err error) { t.Error(err) },
	}
}

var places = map[string]image.Point{"red": {80, 70}, "green": {220, 170}}

// visit opens a pack, and returns a picture that is none of its training's.
func visit(t *testing.T, dir string) (*models.Eye, camera.Frame) {
	eye := must.Get(must.Get(models.Load(os.DirFS(dir))).Open(onnxrt.Open))
	t.Cleanup(func() { must.Do(t, eye.Close()) })
	return eye, frameOf(t, room(map[image.Point]*image.NRGBA{
		places["red"]: oval(100, 50, red), places["green"]: oval(100, 50, green),
	}))
}

func wantBothFound(t *testing.T, dir string) {
	t.Helper()
	eye, frame := visit(t, dir)
	opts := controller.DefaultOpts(eye.Manifest())
	opts.All = true
	answers := events.Answers(events.Source{}, must.Get(must.Get(controller.NewSeeker(eye, opts)).Picture(&frame)))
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
	report := must.Get(Run(t.Context(), job))
	wantBothFound(t, job.Out)
	if !strings.Contains(notes, "green has far fewer pictures than red, 1 against 10") || last.SecondsLeft == nil {
		t.Errorf("notes %q, last progress %v", notes, last)
	}
	if report.Labels[0].HeldBack != 0 || report.Labels[1].HeldBack != 2 || report.Accuracy == nil || *report.Accuracy < 0.5 ||
		!strings.Contains(report.String(), "too few to say") {
		t.Error(report)
	}
	must.Get(png.Decode(bytes.NewReader(must.Get(os.ReadFile(report.Sheet)))))
}

func TestAClassifierIsKeptAsWhat(t *testing.T) {
	t.Parallel()
	job := lesson(t, 0.09, 1)
	job.What = filepath.Join(t.TempDir(), "mine.onnx")
	must.Do(t, os.WriteFile(job.What, classifier(20), 0o666))
	if report := must.Get(Run(t.Context(), job)); report.Accuracy != nil || !strings.Contains(report.String(), "0: 100%") {
		t.Error(report)
	}
	if !bytes.Equal(must.Get(os.ReadFile(filepath.Join(job.Out, models.WhatFile))), classifier(20)) {
		t.Error("the classifier was changed")
	}
	// The classifier names a target, and Where says that it is one and where.
	eye, frame := visit(t, job.Out)
	scale := 100 / eye.Manifest().TargetHeight
	nothing := must.Get(eye.Fixate(&frame, camera.Gaze{X: 240, Y: 50, Scale: scale})).Presence
	for i, label := range eye.Manifest().Labels {
		at := camera.Gaze{X: float64(places[label].X), Y: float64(places[label].Y), Scale: scale}
		if g := must.Get(eye.Fixate(&frame, at.Shifted(camera.Offset{X: 5}))); g.Labels[i] < 0.9 || g.Presence < nothing+2 || at.To(g.Target()).Length() > 4 {
			t.Errorf("%s: %+v, against a presence of %g on the wall", label, g, nothing)
		}
	}

	must.Do(t, os.Rename(filepath.Join(job.Dir, "red"), filepath.Join(job.Dir, "crimson")))
	if _, err := Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "in the order crimson, green") {
		t.Errorf("with the labels in another order: %v", err)
	}
}

func TestAnInterruptedTeachingLeavesTheOldPackAndResumes(t *testing.T) {
	t.Parallel()
	job := lesson(t, 0.01, 1)
	must.Get(Run(t.Context(), job))
	manifest := filepath.Join(job.Out, models.ManifestFile)
	first := must.Get(os.ReadFile(manifest))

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
	must.Get(models.Load(os.DirFS(job.Out)))

	var log bytes.Buffer
	job.Log = &log
	must.Do(t, os.WriteFile(manifest, append([]byte("# stale\n"), first...), 0o666))
	must.Get(Run(t.Context(), job))
	if !bytes.Equal(first, must.Get(os.ReadFile(manifest))) || !strings.Contains(log.String(), "Where: resuming at step 10 of 10") {
		t.Errorf("another pack, or from the start: %s", &log)
	}
	if left := must.Get(filepath.Glob(job.Out + "*")); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestASheetThatWasDrawnOnIsKept(t *testing.T) {
	t.Parallel()
	job := lesson(t, 0.01, 1)
	sheet := must.Get(Run(t.Context(), job)).Sheet
	picture := must.Get(png.Decode(bytes.NewReader(must.Get(os.ReadFile(sheet))))).(draw.Image)
	encoded := func() []byte {
		var file bytes.Buffer
		must.Do(t, png.Encode(&file, picture))
		return file.Bytes()
	}
	wantKept := func(edited []byte) {
		t.Helper()
		must.Do(t, os.WriteFile(sheet, edited, 0o666))
		if err := CheckOut(job.Out); !errors.Is(err, output.ErrTaken) {
			t.Errorf("an edited sheet: %v", err)
		}
	}
	unsealed := encoded()
	picture.Set(0, 0, color.Black)
	wantKept(encoded())

	// A pack from before sheets were sealed. Editors add chunks, such as this one for sRGB.
	manifest := filepath.Join(job.Out, models.ManifestFile)
	must.Do(t, os.WriteFile(manifest, regexp.MustCompile(`(?m)^ *sealed = true\n`).ReplaceAll(must.Get(os.ReadFile(manifest)), nil), 0o666))
	wantKept(slices.Insert(encoded(), 33, []byte("\x00\x00\x00\x01sRGB\x00\xae\xce\x1c\xe9")...))
	must.Do(t, os.WriteFile(sheet, unsealed, 0o666))
	must.Do(t, CheckOut(job.Out))
}
