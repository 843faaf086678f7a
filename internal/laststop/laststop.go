// Package laststop makes a rig's stop outlast the process, so that a restart cannot
// undo it. A stopped rig is an empty file, for which even a full disk has room.
package laststop

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"example.org/saccade/controller"
)

// Remote is a controller.Remote that keeps its stops on disk, once Recall has said where.
type Remote struct {
	*controller.Remote

	mu   sync.Mutex // keeps the file in the order of the commands
	path string

	unsaved atomic.Pointer[error]
}

// Unsaved returns why the present stop is not on the disk, if it is not.
func (r *Remote) Unsaved() error {
	if err := r.unsaved.Load(); err != nil {
		return *err
	}
	return nil
}

// Recall names the rig, and stops it if it was left so. It returns when that was, or
// the zero time. It comes before any Send.
func (r *Remote) Recall(folder, rig string) (stopped time.Time, err error) {
	digest := sha256.Sum256([]byte(rig))
	r.path = filepath.Join(folder, fmt.Sprintf("%x", digest[:8]))
	mark, err := os.Stat(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return stopped, nil
	} else if err != nil {
		return stopped, fmt.Errorf("cannot tell whether the rig was left stopped: %w", err)
	}
	return mark.ModTime(), r.Remote.Send(controller.Command{Kind: controller.StopRig})
}

// Send passes a command on. When it returns from a stop or a resume, the disk agrees.
func (r *Remote) Send(c controller.Command) error {
	if r.path == "" || c.Kind != controller.StopRig && c.Kind != controller.Resume {
		return r.Remote.Send(c)
	}
	err := r.Remote.Send(c) // first, so that a slow disk cannot hold up a stop
	r.mu.Lock()
	defer r.mu.Unlock()
	// Another command may have come since, so it is the hold that counts.
	if c.Kind == controller.StopRig && errors.Is(err, controller.ErrEnded) || r.Hold() == controller.Stopped {
		unsaved := r.mark()
		r.unsaved.Store(&unsaved)
		return errors.Join(err, unsaved)
	}
	r.unsaved.Store(nil)
	if errRemove := os.Remove(r.path); errRemove != nil && !errors.Is(errRemove, fs.ErrNotExist) {
		return fmt.Errorf("the rig has resumed, but would start stopped again: %w", errRemove)
	}
	return err
}

// mark makes the file, and waits until it would outlast a power cut.
func (r *Remote) mark() error {
	folder := filepath.Dir(r.path)
	err := os.MkdirAll(folder, 0o700)
	if err == nil {
		err = os.WriteFile(r.path, nil, 0o600)
	}
	for _, path := range []string{r.path, folder, filepath.Dir(folder)} {
		if err == nil {
			err = flush(path)
		}
	}
	if err != nil {
		return fmt.Errorf("the rig is stopped, but would forget that at a restart: %w", err)
	}
	return nil
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
