package models_test

import (
	"bytes"
	"image"
	"math"
	"testing"
	"testing/fstest"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

// fuzzed returns the files of the packs that are quick to open, by whether they scan.
func fuzzed(f *testing.F) map[bool]map[string][]byte {
	return map[bool]map[string][]byte{false: filesOf(f, builtin.Clutter), true: filesOf(f, builtin.Digits)}
}

// FuzzManifest changes a manifest's text.
func FuzzManifest(f *testing.F) {
	packs := fuzzed(f)
	for scans, files := range packs {
		f.Add(scans, files[models.ManifestFile])
	}
	f.Fuzz(func(t *testing.T, scans bool, manifest []byte) { tryPack(t, packs[scans], manifest) })
}

var numbers = []string{
	"target_height", "what.offset_unit", "what.zoom_unit", "what.reach", "what.temperature", "where.offset_unit", "where.zoom_unit",
	"retina.outer", "retina.growth", "retina.knee", "motor.outer", "motor.growth", "motor.knee", "fovea.span", "fovea.mean", "fovea.deviation",
	"decision.cost", "decision.evidence.what", "decision.evidence.where", "decision.evidence.size", "decision.evidence.bias",
	"decision.evidence.accuracy", "decision.evidence.found", "decision.scan.smallest", "decision.scan.band", "decision.scan.pitch", "decision.scan.lead",
}

// FuzzManifestNumber changes one of its numbers, to extremes that changes of text seldom reach.
func FuzzManifestNumber(f *testing.F) {
	packs := fuzzed(f)
	for key := range numbers {
		f.Add(key%2 == 0, uint8(key), math.SmallestNonzeroFloat64)
		f.Add(true, uint8(key), math.MaxFloat64)
	}
	f.Fuzz(func(t *testing.T, scans bool, key uint8, value float64) {
		manifest, err := tomlfile.Set(packs[scans][models.ManifestFile], numbers[int(key)%len(numbers)], value)
		if err != nil {
			t.Fatal(err)
		}
		t.Log(numbers[int(key)%len(numbers)], value)
		tryPack(t, packs[scans], manifest)
	})
}

// tryPack checks that a pack whose manifest passes can be saved and loaded again and,
// if its networks fit, gives answers that are numbers.
func tryPack(t *testing.T, files map[string][]byte, manifest []byte) {
	load := func(manifest []byte) (*models.Pack, []byte, error) {
		pack, err := models.Load(fstest.MapFS{
			models.ManifestFile: {Data: manifest}, models.WhatFile: {Data: files[models.WhatFile]}, models.WhereFile: {Data: files[models.WhereFile]},
		})
		if err != nil {
			return nil, nil, err
		}
		saved, err := pack.Files()
		if err != nil {
			t.Fatal(err)
		}
		return pack, saved[models.ManifestFile], nil
	}
	pack, saved, err := load(manifest)
	if err != nil {
		return
	}
	if _, again, err := load(saved); err != nil || !bytes.Equal(saved, again) {
		t.Fatalf("%s\ncame back as\n%s\n%v", saved, again, err)
	}
	m := pack.Manifest()
	opts := controller.DefaultOpts(&m)
	opts.MaxSaccades = 6
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, opts)
	if err != nil {
		return
	}
	defer seeker.Eye().Close()
	result, _ := seeker.Picture(new(camera.FromGray(showDigit(t)))) // a network may refuse what it is fed
	for _, a := range result.Answers {
		if g := a.Gaze; !(a.Confidence >= 0 && a.Confidence <= 1 && math.Abs(g.X)+math.Abs(g.Y) < 1e9 && g.Scale > 0 && g.Scale*m.TargetHeight < 1e9) {
			t.Fatalf("the answer is %+v", a)
		}
	}
}

func showDigit(t *testing.T) *image.Gray {
	digits, err := mnist.Test()
	if err != nil {
		t.Fatal(err)
	}
	return display.NewGenerator(digits, display.PaperClutter).Trial(1, 0, display.Condition{Contrast: 1, Eccentricity: 20, Targets: 1}).Picture
}
