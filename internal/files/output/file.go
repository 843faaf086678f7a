package output

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

// File is a hidden draft that takes a path's place once it is committed.
type File struct {
	kind         Kind
	path, target string // as given, and with its links followed
	draft        *os.File
	err          error // of the first write that failed
}

// Create begins a file in a folder that exists. The caller must Commit or Discard it.
func (k Kind) Create(path string) (*File, error) {
	old, err := k.replaces(path)
	if err != nil {
		return nil, err
	}
	f := &File{kind: k, path: path}
	if f.target, err = follow(path); err != nil {
		return nil, failure(path, err)
	}
	// The draft does not borrow the name, which may be as long as names can be.
	name := fmt.Sprintf(".saccade-%x%s", rand.Uint64(), filepath.Ext(path))
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // until it has the old one's owner
	}
	if f.draft, err = os.OpenFile(filepath.Join(filepath.Dir(f.target), name), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, failure(path, err)
	}
	return f, nil
}

// follow returns the absolute path that a path's links lead to, where there may be no file yet.
func follow(path string) (string, error) {
	for range 40 { // as the kernel
		dir, name := filepath.Split(path) // which, unlike Dir, leaves link/.. alone
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		next, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return absolute(filepath.Join(dir, name))
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + "/" + next
		}
	}
	return "", syscall.ELOOP
}

// absolute is filepath.Abs from the real working directory, which $PWD may reach by a link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	dir, err := syscall.Getwd()
	return filepath.Join(dir, path), err
}

// Write implements io.Writer. After a failure the file cannot be committed.
func (f *File) Write(data []byte) (n int, err error) {
	if f.err == nil {
		if n, err = f.draft.Write(data); err != nil {
			f.err = failure(f.path, err)
		}
	}
	return n, f.err
}

// Draft returns a path with the file's extension, at which another program may write its content.
func (f *File) Draft() string { return f.draft.Name() }

// End commits a file that was written at Draft, unless that ended in an error.
func (f *File) End(err error) error {
	if err != nil {
		f.err = failure(f.path, err)
	}
	return Commit(f)
}

// Discard deletes the draft. It does nothing after Commit.
func (f *File) Discard() {
	_ = f.draft.Close()
	_ = os.Remove(f.draft.Name())
}

// Commit puts files in their places, in order, once all of them are whole on the disk.
func Commit(files ...*File) error {
	for _, f := range files {
		defer f.Discard()
	}
	for _, f := range files {
		if err := f.finish(); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := os.Rename(f.draft.Name(), f.target); err != nil {
			return failure(f.path, err)
		}
	}
	return nil
}

func (f *File) finish() error {
	if f.err != nil {
		return f.err
	}
	old, err := f.kind.replaces(f.target) // again, since the work may have been long
	if err != nil {
		return err
	}
	if f.kind.seal != nil {
		if err := f.kind.seal.put(f.draft); err != nil {
			return failure(f.path, err)
		}
	}
	if old != nil {
		inherit(f.draft, old)
	}
	if err := f.draft.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return failure(f.path, err)
	}
	if err := f.draft.Close(); err != nil {
		return failure(f.path, err)
	}
	return nil
}

// inherit does what it may: only root can give a file away, and FAT has no modes.
func inherit(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), -1)
	}
	_ = file.Chmod(old.Mode().Perm())
}
