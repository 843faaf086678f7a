package train

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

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

// save writes a pack's files so that dir never holds parts of two packs, nor a
// manifest without its networks.
func save(files map[string][]byte, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, models.ManifestFile)); err == nil {
		return replace(files, dir)
	}
	return write(files, dir)
}

func write(files map[string][]byte, dir string) error {
	for name, data := range files {
		if name == models.ManifestFile {
			continue
		}
		if err := renameio.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return renameio.WriteFile(filepath.Join(dir, models.ManifestFile), files[models.ManifestFile], 0o666)
}

// replace puts a new folder in dir's place, and moves any other files over into it.
func replace(files map[string][]byte, dir string) error {
	old, err := os.Stat(dir)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+".saving-")
	if err != nil {
		return err
	}
	fresh, former := filepath.Join(work, "new"), filepath.Join(work, "old")
	if err = errors.Join(os.Mkdir(fresh, old.Mode().Perm()), write(files, fresh)); err == nil {
		err = os.Rename(dir, former)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(work))
	}
	if err := os.Rename(fresh, dir); err != nil {
		return errors.Join(err, os.Rename(former, dir))
	}
	others, err := os.ReadDir(former)
	for _, entry := range others {
		if _, replaced := files[entry.Name()]; !replaced {
			err = errors.Join(err, os.Rename(filepath.Join(former, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(work)
}
