package laststop

import (
	"os"
	"path/filepath"
	"testing"

	"example.org/saccade/controller"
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
