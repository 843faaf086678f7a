package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// writeFile replaces a file only once all of it is written.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// userFile returns a path in the user's own folder of settings.
func userFile(name string) (string, error) {
	if home := os.Getenv("SACCADE_HOME"); home != "" { // as for a service, which has no user's folder
		return filepath.Abs(filepath.Join(home, name))
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "saccade", name), err
}
