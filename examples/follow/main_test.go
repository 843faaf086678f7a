package main

import (
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/internal/process/must"
)

func TestItCalibratesAndFollowsTheCard(t *testing.T) {
	out := must.Get(os.Create(filepath.Join(t.TempDir(), "stdout")))
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out
	// The first Notify starts a goroutine that never ends, so it must not be in the bubble.
	_, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	stop()

	synctest.Test(t, func(t *testing.T) { // in which the real clock is virtual
		device = sync.OnceValue(newDevice) // afresh for each -count
		main()
		for at := ends - 3*time.Second; at < ends; at += 100 * time.Millisecond {
			want, _ := cardPath(at)
			if got := device().Pose(at); math.Hypot(got.Pan-want.Pan, got.Tilt-want.Tilt) > 4 {
				t.Errorf("at %v the head points at %+v, and the card is at %+v", at, got, want)
			}
		}
		if device().Driven() {
			t.Error("the motors are left driven")
		}
	})
	printed, err := os.ReadFile(out.Name())
	if frames := strings.Count(string(printed), "\n7 "); err != nil || frames < 150 {
		t.Errorf("the 7 was followed in %d frames, %v:\n%s", frames, err, printed)
	}
}
