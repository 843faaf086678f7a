package train

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/models"
)

// resolved returns a folder's own name, even if it is given as "." or through a link.
func resolved(dir string) string {
	if whole, err := filepath.Abs(dir); err == nil {
		dir = whole
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return dir
}

// Trained returns the manifest of the pack that a training has left in a folder, if there is one.
func Trained(dir string) (m models.Manifest, ok bool) {
	err := tomlfile.Read(filepath.Join(dir, models.ManifestFile), &m)
	return m, err == nil && m.Training["recipe"] != nil
}

// sealedKey marks the manifest of a pack whose Folder.More were sealed.
const sealedKey = "sealed"

// Unsealed reports whether a folder has a trained pack whose further files were given no seal.
func Unsealed(dir string) bool {
	m, trained := Trained(dir)
	return trained && m.Training[sealedKey] == nil
}

// Folder is where a pack goes. Files that are not the pack's are left alone.
type Folder struct {
	Dir string
	// More has the sealed kinds of the files that Job.Review adds, by their names.
	More map[string]output.Kind
}

type packFile struct {
	name string
	kind output.Kind
}

// files ends with the manifest, so that a new folder never has one without its networks.
func (f Folder) files() (files []packFile) {
	for name, kind := range f.More {
		files = append(files, packFile{name, kind})
	}
	own := func(name, what string, fits func(m models.Manifest, sum string) bool) packFile {
		return packFile{name, output.Kind{Name: what, Owns: func(string) bool {
			path := filepath.Join(f.Dir, name)
			// A link may lead into another pack, which a new file there would break.
			if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
				return false
			}
			m, trained := Trained(f.Dir)
			data, err := os.ReadFile(path)
			return trained && err == nil && fits(m, fmt.Sprintf("%x", sha256.Sum256(data)))
		}}}
	}
	return append(files,
		own(models.WhatFile, "this pack's network", func(m models.Manifest, sum string) bool { return sum == m.What.SHA256 }),
		own(models.WhereFile, "this pack's network", func(m models.Manifest, sum string) bool { return sum == m.Where.SHA256 }),
		own(models.ManifestFile, "a trained pack's manifest", func(models.Manifest, string) bool { return true }))
}

// Check refuses a folder in which a pack could not be saved, unless that is yet to be made.
func (f Folder) Check() error {
	if _, err := os.Stat(f.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range f.files() {
		if err := file.kind.Check(filepath.Join(f.Dir, file.name)); err != nil {
			return err
		}
	}
	return nil
}

// save replaces none of a pack's files until all the new ones are on the disk.
func (f Folder) save(contents map[string][]byte) error {
	var drafts []*output.File
	for _, file := range f.files() {
		draft, err := file.kind.Create(filepath.Join(f.Dir, file.name))
		if err != nil {
			return err
		}
		defer draft.Discard()
		_, _ = draft.Write(contents[file.name]) // Commit tells of any failure
		drafts = append(drafts, draft)
	}
	return output.Commit(drafts...)
}
