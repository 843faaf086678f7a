package laststop

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/models/builtin"
)

func start(folder, rig string) *Remote {
	r := &Remote{Remote: controller.NewRemote(nil)}
	must.Get(r.Recall(folder, rig))
	return r
}

func TestAStopIsOneRigsAndOnlyAResumeEndsIt(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "stopped")
	for _, c := range []struct {
		kind controller.CommandKind
		want controller.State
	}{{controller.Pause, ""}, {controller.StopRig, controller.Stopped}, {controller.Unpause, controller.Stopped}, {controller.Resume, ""}} {
		_ = start(folder, "porch").Send(controller.Command{Kind: c.kind}) // Unpause is refused
		if porch, garage := start(folder, "porch").Hold(), start(folder, "garage").Hold(); porch != c.want || garage != "" {
			t.Errorf("after %s the rig starts %q, and another %q", c.kind, porch, garage)
		}
	}
}

// hung is a head whose release never returns.
type hung struct {
	controller.Head
	running, release chan struct{}
}

func (hung) Opts() actuator.Opts { return actuator.DefaultOpts }
func (h hung) Rest() error       { <-h.release; return nil }
func (hung) Halt() error         { return nil }
func (hung) Close() error        { return nil }

func (h hung) Next(ctx context.Context) (camera.Frame, error) {
	close(h.running)
	<-ctx.Done()
	return camera.Frame{}, ctx.Err()
}

func TestAStopIsSavedWhileTheReleaseHangs(t *testing.T) {
	folder, head := t.TempDir(), hung{running: make(chan struct{}), release: make(chan struct{})}
	r := start(folder, "porch")
	loop := controller.Loop{Seeker: rt.Seeker(t, builtin.Clutter), Source: head, Remote: r.Remote, Rig: controller.Rig{Head: head, FieldOfView: 60}}
	go func() { _ = loop.Run(t.Context()) }()
	<-head.running
	stopped := make(chan error)
	go func() { stopped <- r.Send(controller.Command{Kind: controller.StopRig}) }()
	for began := time.Now(); start(folder, "porch").Hold() != controller.Stopped; time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("the stop is not on the disk")
		}
	}
	close(head.release)
	must.Do(t, <-stopped)
}

func TestAStopThatCannotBeSavedHoldsAndSaysSo(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "stopped")
	must.Do(t, os.Symlink("nowhere/at/all", folder))
	r := start(folder, "porch")
	if err := r.Send(controller.Command{Kind: controller.StopRig}); err == nil || r.Unsaved() == nil || r.Hold() != controller.Stopped {
		t.Errorf("%v; unsaved: %v; hold %q", err, r.Unsaved(), r.Hold())
	}
	if err := r.Send(controller.Command{Kind: controller.Resume}); err != nil || r.Unsaved() != nil {
		t.Errorf("after a resume: %v; unsaved: %v", err, r.Unsaved())
	}
}
