// Package recordtest helps the tests of recording and replay.
package recordtest

import (
	"context"
	"io"
	"io/fs"
	"testing"

	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

// Opener returns a replay.Opts.Open whose seekers last until the test ends.
func Opener(t testing.TB) func(*models.Pack, controller.Opts) (*controller.Seeker, error) {
	return func(pack *models.Pack, o controller.Opts) (*controller.Seeker, error) {
		seeker, err := controller.OpenSeeker(pack, onnxrt.Open, o)
		if err == nil {
			t.Cleanup(func() { _ = seeker.Eye().Close() })
		}
		return seeker, err
	}
}

// Seeker opens a built-in pack until the test ends.
func Seeker(t testing.TB, name string) *controller.Seeker {
	pack := must.Get(builtin.Load(name))
	return must.Get(Opener(t)(pack, controller.DefaultOpts(new(pack.Manifest()))))
}

// Replay replays a recording.
func Replay(t testing.TB, folder fs.FS, o replay.Opts) (replay.Outcome, error) {
	reader, err := record.Open(folder)
	if err != nil {
		return replay.Outcome{}, err
	}
	defer reader.Close()
	o.Open = Opener(t)
	player, err := replay.New(reader, o)
	if err != nil {
		return replay.Outcome{}, err
	}
	return player.Run(t.Context(), func(ctx context.Context, loop *controller.Loop) error { return loop.Run(ctx) })
}

// Disk is a folder whose writes can be slowed, cut short or failed.
type Disk struct {
	record.Folder
	// Before is asked before each write. After an error, only half is written.
	Before func(bytes int) error
}

// Create implements record.Disk.
func (d Disk) Create(name string) (io.WriteCloser, error) {
	created, err := d.Folder.Create(name)
	return file{created, d.Before}, err
}

type file struct {
	io.WriteCloser
	before func(int) error
}

func (f file) Write(p []byte) (int, error) {
	if err := f.before(len(p)); err != nil {
		n, _ := f.WriteCloser.Write(p[:len(p)/2])
		return n, err
	}
	return f.WriteCloser.Write(p)
}
