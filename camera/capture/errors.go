package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// maxPixels bounds a frame, and so the memory that a small file can demand.
const maxPixels = 100_000_000

// fault is an error in the user's words. Its cause is there for errors.Is.
type fault struct {
	text  string
	cause error
}

func (f *fault) Error() string { return f.text }

func (f *fault) Unwrap() error { return f.cause }

// named puts the name of an input in front of its error.
func named(name string, err error) error { return fmt.Errorf("%s: %w", name, err) }

// explain gives the remedy for an error of the file system.
func explain(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &fault{"no such file or folder; check the path", err}
	case errors.Is(err, fs.ErrPermission):
		return &fault{"no permission to read it; change its permissions or its owner", err}
	}
	return fmt.Errorf("cannot be read (%w); check the path and the disk", err)
}

// openFile opens an ordinary file that has something in it.
func openFile(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path) // first, because opening a pipe can block for ever
	switch {
	case err != nil:
		return nil, 0, explain(err)
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("not an ordinary file; name a picture or a video")
	case info.Size() == 0:
		return nil, 0, errors.New("the file is empty; copy or export it again")
	}
	if file, err = os.Open(path); err != nil {
		return nil, 0, explain(err)
	}
	return file, info.Size(), nil
}

func checkSize(width, height int) error {
	if float64(width)*float64(height) > maxPixels {
		return fmt.Errorf("%dx%d is over the limit of %d megapixels; scale it down", width, height, maxPixels/1_000_000)
	}
	return nil
}
