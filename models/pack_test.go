package models_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/fstest"

	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func filesOf(t testing.TB, name string) map[string][]byte {
	t.Helper()
	pack, err := builtin.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	files, err := pack.Files()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestBuiltInPacksAreSmall(t *testing.T) {
	for name, limit := range map[string]int{builtin.Reference: 10e6, builtin.Clutter: 1e6} {
		size := 0
		for _, data := range filesOf(t, name) {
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
		files, folder := filesOf(t, builtin.Clutter), fstest.MapFS{}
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
