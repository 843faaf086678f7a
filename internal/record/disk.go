package record

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Disk is where a recording's files go.
type Disk interface {
	// Create makes a file that does not exist yet. The name may have a folder.
	Create(name string) (io.WriteCloser, error)
}

// Folder is a Disk.
type Folder string

// NewFolder returns a folder for a recording, which its first file makes. One that exists must be empty.
func NewFolder(path string) (Folder, error) {
	switch entries, err := os.ReadDir(path); {
	case len(entries) > 0:
		return "", fmt.Errorf("%s is not empty, and nothing is recorded over; name a new folder", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	return Folder(path), nil
}

// Create implements Disk.
func (f Folder) Create(name string) (io.WriteCloser, error) {
	path := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
