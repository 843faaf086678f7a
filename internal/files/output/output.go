// Package output writes the files that users ask for: whole or not at all, and over
// nothing but the program's own earlier output.
//
// A symbolic link is followed and stays a link. A file that is replaced keeps its mode
// and, as far as the user may give it, its owner; its other hard links keep the old content.
package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrTaken refuses a path that holds something else than earlier output.
var ErrTaken = errors.New("move or delete it, or name another place")

// Kind is one sort of output.
type Kind struct {
	// Name has its article, as in "a figure".
	Name string
	// Owns reports whether a regular file is earlier output of this kind.
	Owns func(path string) bool

	seal *seal
}

// New replaces no file that has anything in it.
var New Kind

// Edit is for a file whose content the caller has read, and carries over.
var Edit = Kind{Owns: func(string) bool { return true }}

// Text returns a kind that is known by how it begins, for formats with no room for a seal.
func Text(name string, beginnings ...string) Kind {
	return Kind{Name: name, Owns: func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		return slices.ContainsFunc(beginnings, func(text string) bool { return holds(file, 0, text) })
	}}
}

// CheckEmpty refuses a folder with anything in it, for output that is a whole folder. It need not exist.
func CheckEmpty(dir string) error {
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty; name a new folder, so that nothing is overwritten", dir)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return nil
}

// Check returns the error that writing to a path would begin with. Call it before long work.
func (k Kind) Check(path string) error {
	file, err := k.Create(path)
	if err == nil {
		file.Discard()
	}
	return err
}

// Vacant returns path or, if that is taken, the first of its numbered forms that is not.
// It is for a name that the user did not choose.
func (k Kind) Vacant(path string) (string, error) {
	for n := 1; ; n++ {
		if err := k.Check(numbered(path, n)); !errors.Is(err, ErrTaken) {
			return numbered(path, n), err
		}
	}
}

// Write makes a file of what write gives.
func (k Kind) Write(path string, write func(io.Writer) error) error {
	file, err := k.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return Commit(file)
}

// WriteBytes makes a file of data.
func (k Kind) WriteBytes(path string, data []byte) error {
	return k.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Remove deletes earlier output of this kind, or a link to it, and leaves anything else at the path.
func (k Kind) Remove(path string) error {
	old, _ := k.replaces(path) // none, if it is not ours
	if old == nil || old.Size() == 0 {
		return nil
	}
	return os.Remove(path)
}

// replaces returns the file that writing to a path would replace, or nil if there is none.
func (k Kind) replaces(path string) (fs.FileInfo, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, failure(path, err)
	case !old.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder, a pipe or a device; %w", path, ErrTaken)
	case old.Size() == 0: // as from mktemp
		return old, nil
	case k.Owns == nil:
		return nil, fmt.Errorf("%s exists; %w", path, ErrTaken)
	case !k.Owns(path):
		return nil, fmt.Errorf("%s exists, and is not %s as this program writes it; %w", path, k.Name, ErrTaken)
	}
	return old, nil
}

// numbered returns a.png, a-2.png, a-3.png and so on.
func numbered(path string, n int) string {
	if n == 1 {
		return path
	}
	ext := filepath.Ext(path)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext)
}

// failure names the user's path in place of a draft's.
func failure(path string, err error) error {
	switch cause := err.(type) { //nolint:errorlint // what wraps one has more to say
	case *fs.PathError:
		err = cause.Err
	case *os.LinkError:
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s (%w); check its folder and the disk", path, err)
}
