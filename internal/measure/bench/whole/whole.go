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
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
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

// Cost is one row of the table.
type Cost struct {
	Event string `json:"event"`
	Part  Part   `json:"part"`
	Name  string `json:"name"`
	// Micros is the CPU time of each of Count things, not counting the program's start.
	Micros float64 `json:"micros"`
	Per    string  `json:"per"`
	Count  int     `json:"count"`
	Stages []Stage `json:"stages,omitempty"`
	Runs   *Runs   `json:"runs,omitempty"`
	// Core is the share of one core that a live loop takes.
	Core float64 `json:"core,omitempty"`
	// These are of a whole process, its start included.
	Seconds    float64 `json:"seconds,omitempty"`
	CPUSeconds float64 `json:"cpu_seconds,omitempty"`
	MB         float64 `json:"mb,omitempty"`
	// Growth compares it with a tenth of the input.
	Growth *Growth `json:"growth,omitempty"`
}

// Stage is a part of a Cost's Micros.
type Stage struct {
	Name   string  `json:"name"`
	Micros float64 `json:"micros"`
}

// Runs is how often each network runs for one thing, which is the same on any computer.
type Runs struct {
	What  float64 `json:"what"`
	Where float64 `json:"where"`
}

// Growth is the ratios of two whole processes.
type Growth struct {
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds"`
	MB         float64 `json:"mb,omitempty"`
}

func micros(d time.Duration, count int) float64 {
	return events.Round(d.Seconds()*1e6/float64(count), 1)
}

func (c Cost) String() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%-9s %-52s %9.2f ms a %-7s", c.Part, c.Name, c.Micros/1000, c.Per)
	if c.MB > 0 {
		fmt.Fprintf(&line, " %4.0f MB", c.MB)
	}
	if c.Core > 0 {
		fmt.Fprintf(&line, "  %.1f%% of a core", 100*c.Core)
	} else if c.Seconds > 0 {
		fmt.Fprintf(&line, "  %d in %.2f s", c.Count, c.Seconds)
	}
	if g := c.Growth; g != nil {
		fmt.Fprintf(&line, ": %.1fx the time, %.1fx the CPU, %.2fx the memory", g.Seconds, g.CPUSeconds, g.MB)
	}
	if r := c.Runs; r != nil {
		fmt.Fprintf(&line, "  %g What, %g Where", r.What, r.Where)
	}
	var stages []string
	for _, s := range c.Stages {
		stages = append(stages, fmt.Sprintf("%s %.2f", s.Name, s.Micros/1000))
	}
	if stages != nil {
		fmt.Fprintf(&line, "  (%s)", strings.Join(stages, ", "))
	}
	return strings.TrimSpace(line.String())
}
