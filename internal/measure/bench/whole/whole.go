// Package whole times each feature as people call it: through the library, or as a
// process of the real program. It makes its own inputs.
package whole

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/measure/bench/footage"
)

// Part is a group of rows.
type Part string

// Scaling is the part that is done only when it is asked for.
const Scaling Part = "scaling"

// Parts lists them in the order in which they are done.
var Parts = []Part{"library", "search", "live", "rpicam", "dashboard", "replay", "eval", "teach", Scaling}

// Job is a run of some parts.
type Job struct {
	Program string // the controller
	Parts   []Part
	// Watch is how long each live loop is timed for, once it has settled.
	Watch  time.Duration
	Report func(Cost) error
}

// runner is a job under way.
type runner struct {
	Job
	part    Part
	dir     string // for the part's files
	files   int
	films   map[filmKey][]camera.Frame
	startUp time.Duration // of the program, in CPU time; 0 until it is measured
}

type filmKey struct {
	size    image.Point
	subject footage.Subject
}

// Run does a job. A part that fails does not keep the others from being done.
func Run(ctx context.Context, job Job) (err error) {
	t := &runner{Job: job, films: map[filmKey][]camera.Frame{}}
	for i, do := range []func(context.Context) error{t.library, t.search, t.live, t.rpicam, t.dashboard, t.replay, t.eval, t.teach, t.scaling} {
		t.part = Parts[i]
		if !slices.Contains(job.Parts, t.part) || ctx.Err() != nil {
			continue
		}
		if failure := t.inFolder(ctx, do); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", t.part, failure))
		}
	}
	return errors.Join(err, ctx.Err())
}

func (t *runner) inFolder(ctx context.Context, do func(context.Context) error) (err error) {
	debug.FreeOSMemory() // a Pi has little to spare
	if t.dir, err = os.MkdirTemp("", "saccade-bench-"); err != nil {
		return err
	}
	return errors.Join(do(ctx), os.RemoveAll(t.dir))
}

// path returns a new name in the part's folder.
func (t *runner) path(extension string) string {
	t.files++
	return filepath.Join(t.dir, fmt.Sprint(t.files, extension))
}

// report takes what a measurement returns.
func (t *runner) report(c Cost, err error) error {
	if err != nil {
		return err
	}
	c.Event, c.Part = "cost", t.part
	return t.Report(c)
}

func named(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }

func (t *runner) film(ctx context.Context, size image.Point, subject footage.Subject) (_ []camera.Frame, err error) {
	key := filmKey{size, subject}
	if t.films[key] == nil {
		t.films[key], err = footage.Film(ctx, size, subject)
	}
	return t.films[key], err
}

// video returns the path of a film of a card, of so many frames.
func (t *runner) video(ctx context.Context, size image.Point, frames int) (string, error) {
	film, err := t.film(ctx, size, footage.Card)
	if err != nil {
		return "", err
	}
	path := t.path(".h264")
	return path, footage.WriteVideo(path, film, frames/len(film))
}

// frames is video for a folder of JPEG files.
func (t *runner) frames(ctx context.Context, size image.Point, frames int) (string, error) {
	film, err := t.film(ctx, size, footage.Card)
	if err != nil {
		return "", err
	}
	dir := t.path("")
	return dir, footage.WriteFolder(dir, ".jpg", film, frames)
}

// stills returns the path of a folder of so many pictures. The larger they are, the fewer differ.
func (t *runner) stills(ctx context.Context, size image.Point, subject footage.Subject, extension string, count int) (string, error) {
	const pixels = 10e6
	stills, err := footage.Stills(ctx, size, subject, min(max(pixels/(size.X*size.Y), 2), 30, count))
	if err != nil {
		return "", err
	}
	dir := t.path("")
	return dir, footage.WriteFolder(dir, extension, stills, count)
}
