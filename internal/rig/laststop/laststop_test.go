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
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func start(t *testing.T, folder, rig string) *Remote {
	t.Helper()
	r := &Remote{Remote: controller.NewRemote(nil)}
	if _, err := r.Recall(folder, rig); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAStopIsOneRigsAndOnlyAResumeEndsIt(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "stopped")
	for _, c := range []struct {
		kind controller.CommandKind
		want controller.State
	}{{controller.Pause, ""}, {controller.StopRig, controller.Stopped}, {controller.Unpause, controller.Stopped}, {controller.Resume, ""}} {
		_ = start(t, folder, "porch").Send(controller.Command{Kind: c.kind}) // Unpause is refused
		if porch, garage := start(t, folder, "porch").Hold(), start(t, folder, "garage").Hold(); porch != c.want || garage != "" {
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
	pack, err := builtin.Load(builtin.Clutter)
	if err != nil {
		t.Fatal(err)
	}
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, controller.DefaultOpts(new(pack.Manifest())))
	if err != nil {
		t.Fatal(err)
	}
	defer seeker.Eye().Close()
	r := start(t, folder, "porch")
	loop := controller.Loop{Seeker: seeker, Source: head, Remote: r.Remote, Rig: controller.Rig{Head: head, FieldOfView: 60}}
	go func() { _ = loop.Run(t.Context()) }()
	<-head.running
	stopped := make(chan error)
	go func() { stopped <- r.Send(controller.Command{Kind: controller.StopRig}) }()
	for began := time.Now(); start(t, folder, "porch").Hold() != controller.Stopped; time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("the stop is not on the disk")
		}
	}
	close(head.release)
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func TestAStopThatCannotBeSavedHoldsAndSaysSo(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "stopped")
	if err := os.Symlink("nowhere/at/all", folder); err != nil {
		t.Fatal(err)
	}
	r := start(t, folder, "porch")
	if err := r.Send(controller.Command{Kind: controller.StopRig}); err == nil || r.Unsaved() == nil || r.Hold() != controller.Stopped {
		t.Errorf("%v; unsaved: %v; hold %q", err, r.Unsaved(), r.Hold())
	}
	if err := r.Send(controller.Command{Kind: controller.Resume}); err != nil || r.Unsaved() != nil {
		t.Errorf("after a resume: %v; unsaved: %v", err, r.Unsaved())
	}
}
