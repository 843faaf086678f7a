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

	path string

	mu      sync.Mutex // keeps the file in the order of the commands
	saved   bool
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
	switch {
	case r.path != "" && c.Kind == controller.StopRig:
		return r.stop(c)
	case r.path != "" && c.Kind == controller.Resume:
		return r.resume(c)
	}
	return r.Remote.Send(c)
}

// stop lets neither a slow disk nor a failing head hold up the other's part.
func (r *Remote) stop(c controller.Command) error {
	var saving sync.WaitGroup
	saving.Go(r.save)
	err := r.Remote.Send(c)
	saving.Wait()
	r.save() // in case a resume has come in between
	return errors.Join(err, r.Unsaved())
}

// resume waits for the disk while the head is still stopped.
func (r *Remote) resume(c controller.Command) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.Remote.Send(c); err != nil {
		return err
	}
	r.unsaved.Store(nil)
	r.saved = false
	if err := os.Remove(r.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the rig has resumed, but would start stopped again: %w", err)
	}
	return nil
}

// save makes the file, and waits until it would outlast a power cut.
func (r *Remote) save() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.saved {
		return
	}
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
		err = fmt.Errorf("the rig is stopped, but would forget that at a restart: %w", err)
	}
	r.saved = err == nil
	r.unsaved.Store(&err)
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
