package whole

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/process/must"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/models/builtin"
)

var small = footage.VGA.Div(5)

func newRunner(t *testing.T) *runner {
	return &runner{dir: t.TempDir(), films: map[filmKey][]camera.Frame{}}
}

func TestTheStagedCamerasPlayTheFilm(t *testing.T) {
	runner := newRunner(t)
	t.Setenv("PATH", runner.dir+":"+os.Getenv("PATH"))
	film := must.Get(runner.film(t.Context(), small, footage.Card))
	for _, stage := range []stage{runner.stageRPiCam, stageStream} {
		var playing sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		name := must.Get(stage(ctx, &playing, film))[1]
		source := must.Get(capture.Opts{Width: small.X}.Open(ctx, name))
		frame, err := source.Next(ctx)
		for errors.Is(err, camera.ErrStalled) { // on a busy machine
			frame, err = source.Next(ctx)
		}
		same := slices.ContainsFunc(film, func(f camera.Frame) bool { return bytes.Equal(f.Planes[0].Pix, frame.Planes[0].Pix) })
		if err := errors.Join(err, source.Close()); err != nil || frame.Size() != small || name == "rpicam" && !same {
			t.Errorf("%s: a frame of %v, the film's own: %v; %v", name, frame.Size(), same, err)
		}
		stop()
		playing.Wait()
	}
}

func TestTheLibrarysStagesAddUpOverEveryFrameOfARepeatedVideo(t *testing.T) {
	c := must.Get(timeUse(t.Context(), follow, rt.Seeker(t, builtin.Digits), must.Get(newRunner(t).video(t.Context(), small, 60))))
	sum := 0.0
	for _, s := range c.Stages {
		sum += s.Micros
	}
	if c.Count != 60 || max(sum-c.Micros, c.Micros-sum) > 1 {
		t.Errorf("%+v", c)
	}
}

func TestAProcessIsTalliedAndItsFailureQuoted(t *testing.T) {
	runner := newRunner(t)
	runner.Program = filepath.Join(runner.dir, "program")
	script := `#!/bin/sh
echo '{"event":"answer","micros":30}'; echo '{"event":"track","micros":12}'; echo no luck >&2; exit $1`
	must.Get(0, os.WriteFile(runner.Program, []byte(script), 0o700))
	if got := must.Get(runner.finish(t.Context(), "0")).soFar(); got.answers != 1 || got.tracks != 1 || got.computed != 42*time.Microsecond {
		t.Errorf("%+v", got)
	}
	if _, err := runner.finish(t.Context(), "3"); err == nil || !strings.Contains(err.Error(), "no luck") {
		t.Errorf("the failure is %v", err)
	}
}
