package record

import (
	"io"
	"os"
	"path/filepath"

	"example.org/saccade/internal/files/output"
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
	return Folder(path), output.CheckEmpty(path)
}

// Create implements Disk. Unlike other output, a recording grows in place, so as to outlast a kill.
func (f Folder) Create(name string) (io.WriteCloser, error) {
	path := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
