package models_test

import (
	"bytes"
	"image"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func filesOf(name string) map[string][]byte {
	return must.Get(must.Get(builtin.Load(name)).Files())
}

func TestBuiltInPacksAreSmall(t *testing.T) {
	for name, limit := range map[string]int{builtin.Reference: 10e6, builtin.Clutter: 1e6} {
		size := 0
		for _, data := range filesOf(name) {
			size += len(data)
		}
		if size >= limit {
			t.Errorf("%s takes %d bytes", name, size)
		}
	}
}

func TestFaultyPacksGetOneLineWithTheCause(t *testing.T) {
	edit := func(old, replacement string) func(map[string][]byte) {
		return func(files map[string][]byte) {
			files[models.ManifestFile] = bytes.Replace(files[models.ManifestFile], []byte(old), []byte(replacement), 1)
		}
	}
	for want, damage := range map[string]func(map[string][]byte){
		"what.onnx is damaged":         func(f map[string][]byte) { f[models.WhatFile] = f[models.WhatFile][:999] },
		"where.onnx is damaged":        func(f map[string][]byte) { f[models.WhereFile] = f[models.WhatFile] },
		"open where.onnx":              func(f map[string][]byte) { delete(f, models.WhereFile) },
		"has no version":               func(f map[string][]byte) { f[models.ManifestFile] = nil },
		"format version 2":             edit("version = 1", "version = 2\nnovelty = 1"),
		`unknown key "lables"`:         edit("labels", "lables"),
		"retina: size must":            edit("size = 128", "size = 100000"),
		"where.onnx: it does not take": edit("rings = 13", "rings = 11"),
		"what.onnx: it does not take":  edit("'9'", "'9', 'ten'"),
		`"retina0"`:                    edit("input = 'retina'", "input = 'retina0'"),
	} {
		files, folder := filesOf(builtin.Clutter), fstest.MapFS{}
		damage(files)
		for name, data := range files {
			folder[name] = &fstest.MapFile{Data: data}
		}
		pack, err := models.Load(folder)
		if err == nil {
			_, err = pack.Open(onnxrt.Open)
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// fuzzed returns the files of the packs that are quick to open, by whether they scan.
func fuzzed() map[bool]map[string][]byte {
	return map[bool]map[string][]byte{false: filesOf(builtin.Clutter), true: filesOf(builtin.Digits)}
}

// FuzzManifest changes a manifest's text.
func FuzzManifest(f *testing.F) {
	packs := fuzzed()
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
	packs := fuzzed()
	for key := range numbers {
		f.Add(key%2 == 0, uint8(key), math.SmallestNonzeroFloat64)
		f.Add(true, uint8(key), math.MaxFloat64)
	}
	f.Fuzz(func(t *testing.T, scans bool, key uint8, value float64) {
		manifest := must.Get(tomlfile.Set(packs[scans][models.ManifestFile], numbers[int(key)%len(numbers)], value))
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
		saved := must.Get(pack.Files())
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
	result, _ := seeker.Picture(new(camera.FromGray(showDigit()))) // a network may refuse what it is fed
	for _, a := range result.Answers {
		if g := a.Gaze; !(a.Confidence >= 0 && a.Confidence <= 1 && math.Abs(g.X)+math.Abs(g.Y) < 1e9 && g.Scale > 0 && g.Scale*m.TargetHeight < 1e9) {
			t.Fatalf("the answer is %+v", a)
		}
	}
}

func showDigit() *image.Gray {
	return display.NewGenerator(must.Get(mnist.Test()), display.PaperClutter).Trial(1, 0, display.Condition{Contrast: 1, Eccentricity: 20, Targets: 1}).Picture
}
