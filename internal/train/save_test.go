package train

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"example.org/saccade/internal/files/output"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/models"
)

// shipped returns a folder with a copy of a built-in pack, and a file of the user's.
func shipped(t *testing.T, name string) string {
	dir := t.TempDir()
	err := errors.Join(os.CopyFS(dir, os.DirFS("../../models/builtin/"+name)), os.WriteFile(filepath.Join(dir, "notes"), []byte("mine"), 0o666))
	return rt.Must(dir, err)
}

func contents(dir string) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range rt.Must(os.ReadDir(dir)) {
		files[entry.Name()] = rt.Must(fs.ReadFile(os.DirFS(dir), entry.Name()))
	}
	return files
}

func TestSavingReplacesAllOfAPackOrNone(t *testing.T) {
	dir, next := shipped(t, "digits"), contents(shipped(t, "clutter"))
	before := contents(dir)
	failing := Folder{dir, map[string]output.Kind{"no picture": output.Sealed("a picture")}}
	if err := failing.save(next); err == nil || !reflect.DeepEqual(contents(dir), before) {
		t.Errorf("the folder has changed after a failure (%v)", err)
	}
	if err := (Folder{Dir: dir}).save(next); err != nil || !reflect.DeepEqual(contents(dir), next) {
		t.Errorf("the folder is not the new pack and the notes (%v)", err)
	}
}

func TestOnlyATrainedPacksOwnFilesAreReplaced(t *testing.T) {
	other := shipped(t, "digits")
	for _, name := range []string{models.ManifestFile, models.WhatFile, models.WhereFile} {
		for what, put := range map[string]func(path string) error{
			"the user's":             func(path string) error { return os.WriteFile(path, []byte("version = 1\n"), 0o666) },
			"a link to another pack": func(path string) error { return os.Symlink(filepath.Join(other, name), path) },
		} {
			dir := shipped(t, "digits")
			rt.Must(0, errors.Join(os.Remove(filepath.Join(dir, name)), put(filepath.Join(dir, name))))
			before := contents(dir)
			err := Folder{Dir: dir}.save(map[string][]byte{name: []byte("new")})
			if !errors.Is(err, output.ErrTaken) || !reflect.DeepEqual(contents(dir), before) {
				t.Errorf("%s is %s: %v", name, what, err)
			}
		}
	}
}
