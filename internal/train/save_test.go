package train

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"example.org/saccade/models"
)

func TestSavingReplacesAllOfAPackOrNone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pack")
	old := &fstest.MapFile{Data: []byte("old")}
	if err := os.CopyFS(dir, fstest.MapFS{models.ManifestFile: old, models.WhatFile: old, "notes/mine.txt": old}); err != nil {
		t.Fatal(err)
	}
	contents := func() (all string) {
		for _, name := range []string{models.ManifestFile, models.WhatFile, "notes/mine.txt"} {
			all += string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return all
	}
	files := map[string][]byte{models.ManifestFile: []byte("new"), models.WhatFile: []byte("new"), "no/such/folder": nil}
	if err := save(files, dir); err == nil || contents() != "oldoldold" {
		t.Errorf("after a failure (%v): %s", err, contents())
	}
	delete(files, "no/such/folder")
	if err := save(files, dir); err != nil || contents() != "newnewold" || len(must(filepath.Glob(dir+"*"))) != 1 {
		t.Errorf("%v: %s", err, contents())
	}
}
