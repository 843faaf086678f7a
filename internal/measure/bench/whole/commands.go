package whole

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/scene"
)

// command is a run of the program, on an input of some number of things.
type command struct {
	name, per string
	count     int
	args      func(count int) ([]string, error) // makes the input
}

// on returns the args of a command whose last is a file or folder.
func on(input func(count int) (string, error), args ...string) func(int) ([]string, error) {
	return func(count int) ([]string, error) {
		path, err := input(count)
		return append(args[:len(args):len(args)], path), err
	}
}

func (t *runner) measure(ctx context.Context, c command) (Cost, error) {
	args, err := c.args(c.count)
	if err != nil {
		return Cost{}, err
	}
	p, err := t.finish(ctx, args...)
	if err != nil {
		return Cost{}, err
	}
	done := p.soFar()
	cost := Cost{
		Name: c.name, Per: c.per, Count: c.count, Micros: micros(max(p.cpu()-t.startUp, 0), c.count),
		Seconds: events.Round(p.took.Seconds(), 3), CPUSeconds: events.Round(p.cpu().Seconds(), 3), MB: events.Round(done.peak.MB(), 1),
	}
	if done.computed > 0 {
		cost.Stages = []Stage{{"looking", micros(done.computed, c.count)}}
	}
	before := 0.0
	for _, s := range done.stages {
		cost.Stages, before = append(cost.Stages, Stage{s.Name, events.Round(s.Micros-before, 1)}), s.Micros
	}
	return cost, nil
}

// measureStart times the program on one tiny picture, once, and keeps the quickest of a few tries.
func (t *runner) measureStart(ctx context.Context) error {
	if t.startUp != 0 {
		return nil
	}
	var best Cost
	for try := range 3 {
		cost, err := t.measure(ctx, t.searchStills(ctx, image.Pt(64, 64), footage.Empty, ".png", 1))
		if err != nil {
			return err
		}
		if try == 0 || cost.Micros < best.Micros {
			best = cost
		}
	}
	best.Name, best.Per, best.Stages = "the program's start, to one answer", "run", nil
	t.startUp = time.Duration(best.Micros * float64(time.Microsecond))
	return t.report(best, nil)
}

func (t *runner) each(ctx context.Context, commands ...command) error {
	if err := t.measureStart(ctx); err != nil {
		return err
	}
	for _, c := range commands {
		if err := t.report(t.measure(ctx, c)); err != nil {
			return err
		}
	}
	return nil
}

func (t *runner) searchStills(ctx context.Context, size image.Point, subject footage.Subject, extension string, count int, flags ...string) command {
	return command{fmt.Sprintf("%s %s files of %s", named(size), extension, subject), "picture", count,
		on(func(n int) (string, error) { return t.stills(ctx, size, subject, extension, n) }, append([]string{"search"}, flags...)...)}
}

// onVideo is a command whose last argument is a video.
func (t *runner) onVideo(ctx context.Context, size image.Point, frames int, args ...string) command {
	return command{named(size) + " H.264 video", "frame", frames, on(func(n int) (string, error) { return t.video(ctx, size, n) }, args...)}
}

func (t *runner) followFolder(ctx context.Context, size image.Point, frames int) command {
	return command{named(size) + " folder of .jpg frames", "frame", frames, on(func(n int) (string, error) { return t.frames(ctx, size, n) }, "--camera")}
}

func (t *runner) replaying(ctx context.Context, size image.Point, frames int) command {
	return command{named(size) + " recording of following", "frame", frames, on(func(n int) (string, error) {
		source, err := t.frames(ctx, size, n)
		if err != nil {
			return "", err
		}
		dir := t.path("")
		_, err = t.finish(ctx, "--camera", source, "--record", dir)
		return dir, err
	}, "replay")}
}

func (t *runner) search(ctx context.Context) error {
	drawn := t.searchStills(ctx, footage.VGA, footage.Card, ".jpg", 60, "--out", t.path(""))
	drawn.name += ", with --out"
	return t.each(ctx,
		t.searchStills(ctx, footage.VGA, footage.Card, ".jpg", 150), t.searchStills(ctx, footage.VGA, footage.Card, ".png", 90),
		t.searchStills(ctx, footage.VGA, footage.Empty, ".jpg", 45), drawn, t.searchStills(ctx, footage.Photo, footage.Card, ".jpg", 8),
		t.onVideo(ctx, footage.VGA, 210, "search"), t.onVideo(ctx, footage.HD, 90, "search"))
}

func (t *runner) replay(ctx context.Context) error {
	return t.each(ctx, t.replaying(ctx, footage.VGA, 240), t.replaying(ctx, footage.HD, 30))
}

func (t *runner) eval(ctx context.Context) error {
	cell := func(pack string, trials int) command {
		return command{"one contrast and eccentricity, " + pack, "trial", trials, func(n int) ([]string, error) {
			return []string{"eval", "--models", pack, "--contrast", "0.5", "--eccentricity", "22", "--seed", "8", "--trials", strconv.Itoa(n)}, nil
		}}
	}
	synthetic := command{"--synthetic", "trial", 1000, on(func(n int) (string, error) { return strconv.Itoa(n), nil }, "--synthetic", "--trials")}
	return t.each(ctx, synthetic, cell("clutter", 200), cell("reference", 20))
}

func (t *runner) teach(ctx context.Context) error {
	lesson := func(labels, pictures int) command {
		name := fmt.Sprintf("%s, %s, --effort 0.01", events.Count(labels, "label"), events.Count(labels*pictures, "picture"))
		return command{name, "run", 1, on(func(int) (string, error) { return t.lesson(labels, pictures) }, "teach", "--effort", "0.01", "--out", t.path(""))}
	}
	return t.each(ctx, lesson(1, 1), lesson(3, 30))
}

// lesson returns the path of a teaching folder whose labels are cards of the first few digits.
func (t *runner) lesson(labels, pictures int) (string, error) {
	const height = 60
	digits, err := mnist.Test()
	dir, rng, have := t.path(""), rand.New(rand.NewPCG(1, 1)), make([]int, labels)
	for i, digit := range digits {
		if digit.Label < labels && have[digit.Label] < pictures && err == nil {
			have[digit.Label]++
			err = footage.WritePicture(filepath.Join(dir, strconv.Itoa(digit.Label), fmt.Sprint(i, ".png")), new(camera.FromGray(scene.LoneCard(rng, digit, height))))
		}
	}
	return dir, err
}

// scaling runs each command again on ten times its input.
func (t *runner) scaling(ctx context.Context) error {
	small, tiny := footage.VGA.Div(2), footage.VGA.Div(4)
	if err := t.measureStart(ctx); err != nil {
		return err
	}
	for _, s := range []struct {
		name string
		command
	}{
		{"search", t.searchStills(ctx, small, footage.Card, ".jpg", 300)}, {"search", t.onVideo(ctx, small, 300, "search")},
		{"--camera", t.onVideo(ctx, small, 900, "--camera")}, {"replay", t.replaying(ctx, tiny, 600)},
	} {
		s.command.name = s.name + ", " + s.command.name
		few, err := t.measure(ctx, s.command)
		if err := t.report(few, err); err != nil {
			return err
		}
		s.count *= 10
		many, err := t.measure(ctx, s.command)
		many.Growth = &Growth{events.Round(many.Seconds/few.Seconds, 2), events.Round(many.CPUSeconds/few.CPUSeconds, 2), events.Round(many.MB/max(few.MB, 1), 3)}
		if err := t.report(many, err); err != nil {
			return err
		}
	}
	return nil
}
