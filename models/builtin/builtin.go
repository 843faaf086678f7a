// Package builtin holds the packs that ship inside the program.
package builtin

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"example.org/saccade/models"
)

// The built-in packs.
const (
	// Reference is the paper's method, faithfully.
	Reference = "reference"
	// Clutter is the paper's task, done as well as the same bandwidth allows.
	Clutter = "clutter"
	// Digits finds digits of any size in photographs and video.
	Digits = "digits"
)

//go:embed reference clutter digits
var packs embed.FS

// Load returns the built-in pack of that name, or else the pack in that folder.
func Load(name string) (*models.Pack, error) {
	folder := os.DirFS(name)
	if name == Reference || name == Clutter || name == Digits {
		var err error
		if folder, err = fs.Sub(packs, name); err != nil {
			return nil, err
		}
	} else if _, err := fs.Stat(folder, models.ManifestFile); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%q is not a pack; name %s, %s, %s or a folder that holds a %s", name, Digits, Clutter, Reference, models.ManifestFile)
	}
	pack, err := models.Load(folder)
	if err != nil {
		return nil, Faulty(name, err)
	}
	return pack, nil
}

// Faulty adds a pack's name, and the remedy, to what is wrong with it.
func Faulty(name string, err error) error {
	return fmt.Errorf("pack %s: %w; restore it from a good copy or train it again", name, err)
}
