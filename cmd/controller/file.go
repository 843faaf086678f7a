package main

import (
	"os"
	"path/filepath"
)

// userFile returns a path in the user's own folder of settings.
func userFile(name string) (string, error) {
	if home := os.Getenv("SACCADE_HOME"); home != "" { // as for a service, which has no user's folder
		return filepath.Abs(filepath.Join(home, name))
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "saccade", name), err
}
