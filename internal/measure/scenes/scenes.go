// Package scenes measures a pack on scenes like real ones: cards in photographs,
// photographs with no digit, the paper's display on a monitor, and films.
package scenes

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
)

// Parts names the measurements, in the order in which they are made.
var Parts = []string{"cards", "empty", "monitor", "films"}

// Job is some of them.
type Job struct {
	Parts  []string
	Pack   *models.Pack
	Opts   controller.Opts
	Corpus *scene.Corpus
	Seed   uint64
	// Trials is the number of cards, of empty pictures and of displays. The dense
	// baseline and the films get a share of it.
	Trials   int
	Progress io.Writer
}

// Measure is one row of the result.
type Measure struct {
	Event string `json:"event"`
	Name  string `json:"name"`
	score.Rate
}

func (m Measure) String() string {
	low, high := m.Interval()
	return fmt.Sprintf("%-58s %-24s %.3f to %.3f", m.Name, m.Rate, low, high)
}

// table adds up hits by name, in the order in which the names are first used.
type table []Measure

func (t *table) row(name string) *score.Rate {
	for i := range *t {
		if (*t)[i].Name == name {
			return &(*t)[i].Rate
		}
	}
	*t = append(*t, Measure{Event: "measure", Name: name})
	return &(*t)[len(*t)-1].Rate
}

// Run makes the measurements.
func Run(ctx context.Context, job Job) ([]Measure, error) {
	var t table
	for i, measure := range []func(context.Context, *table) error{job.cards, job.empties, job.monitors, job.films} {
		if !slices.Contains(job.Parts, Parts[i]) {
			continue
		}
		if err := measure(ctx, &t); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// The kinds of trial, each with its own random streams.
const (
	cardTrial = iota
	emptyTrial
	monitorTrial
	filmTrial
)

func (j *Job) rng(kind, index int) *rand.Rand {
	return rand.New(rand.NewPCG(j.Seed, uint64(kind)<<32+uint64(index)))
}

// outcome is a scene's truth, and the answer to it.
type outcome struct {
	marks  []scene.Mark
	answer controller.Answer
}

func (j *Job) search(ctx context.Context, name string, kind int, paint func(*rand.Rand, int) scene.Scene) ([]outcome, error) {
	return seekers.Trials(ctx, j.Pack, j.Opts, j.Progress, name, j.Trials, func(seeker *controller.Seeker, i int) (outcome, error) {
		s := paint(j.rng(kind, i), i)
		result, err := seeker.Picture(new(s.Frame()))
		if err != nil {
			return outcome{}, err
		}
		return outcome{s.Marks, result.Answers[0]}, nil
	})
}

// located reports whether a gaze is within a quarter of a digit's height of its
// centre, and has its height to within a factor of 1.5.
func (j *Job) located(digit scene.Mark, at camera.Gaze) bool {
	ratio := at.Scale * j.Pack.Manifest().TargetHeight / digit.Height
	return math.Hypot(at.X-digit.X, at.Y-digit.Y) <= digit.Height/4 && ratio < 1.5 && ratio > 1/1.5
}

func (j *Job) right(digit scene.Mark, label string, at camera.Gaze) bool {
	return label == strconv.Itoa(digit.Label) && j.located(digit, at)
}

func (j *Job) cards(ctx context.Context, t *table) error {
	outcomes, err := j.search(ctx, "cards", cardTrial, j.Corpus.Card)
	if err != nil {
		return err
	}
	t.row("cards found, located and read")
	for least := 16; least < 300; least *= 2 {
		t.row(octave(float64(least)))
	}
	baseline, err := j.scanDensely(ctx, (j.Trials+3)/4)
	for i, o := range outcomes {
		digit, a := o.marks[0], o.answer
		right := a.Found && j.right(digit, a.Guess, a.Gaze)
		t.row("cards found, located and read").Add(right)
		t.row(octave(digit.Height)).Add(right)
		t.row("  found and located, whatever the label").Add(a.Found && j.located(digit, a.Gaze))
		t.row("  located, whatever the threshold and the label").Add(j.located(digit, a.Gaze))
		if i < len(baseline) {
			t.row("  the first quarter of them").Add(right)
			t.row("  the same by the dense pyramid, with no threshold").Add(baseline[i])
		}
	}
	return err
}

func octave(height float64) string {
	least := 1 << int(max(math.Log2(height), 4))
	return fmt.Sprintf("  from %d to %d px high", least, min(2*least, 300))
}

func (j *Job) scanDensely(ctx context.Context, trials int) ([]bool, error) {
	open := func() (*Pyramid, error) { return NewPyramid(j.Pack, scene.FrameSize) }
	right, bar := make([]bool, trials), progress.New(j.Progress, "the dense pyramid", trials)
	return right, parallel.With(ctx, trials, open, (*Pyramid).Close, func(pyramid *Pyramid, i int) error {
		s := j.Corpus.Card(j.rng(cardTrial, i), i)
		label, at, err := pyramid.Scan(s.Picture)
		right[i] = j.right(s.Marks[0], label, at)
		_ = bar.Add(1)
		return err
	})
}

func (j *Job) empties(ctx context.Context, t *table) error {
	outcomes, err := j.search(ctx, "empty pictures", emptyTrial, j.Corpus.Empty)
	name := "finds in pictures with no digit, from " + events.Count(j.Corpus.Photos(), "photograph")
	for i, o := range outcomes {
		t.row(name).Add(o.answer.Found)
		if i < 200 {
			t.row("  the first 200").Add(o.answer.Found)
		}
		if len(o.marks) > 0 {
			t.row("  those with words added").Add(o.answer.Found)
		}
	}
	return err
}

func (j *Job) monitors(ctx context.Context, t *table) error {
	outcomes, err := j.search(ctx, "displays", monitorTrial, j.Corpus.Monitor)
	if err != nil {
		return err
	}
	for _, o := range outcomes {
		t.row("the paper's display, 1x to 5x, guessed right").Add(o.answer.Guess == strconv.Itoa(o.marks[0].Label))
		t.row("  found, located and read").Add(o.answer.Found && j.right(o.marks[0], o.answer.Guess, o.answer.Gaze))
	}
	return nil
}

// Films with no digit last 6 s, so that 1000 trials' hundred make ten minutes.
const (
	emptyFrames    = 6 * scene.FrameRate
	cardFrames     = 2 * scene.FrameRate
	trialsPerFilm  = 10
	promptlyFrames = 6
)

// filmResult is what the live loop made of one film.
type filmResult struct {
	wrong               int // answers
	prompt              bool
	followed, fixations int // frames with a right track event, and their fixations
	owed                int // frames after the first right answer
}

// films runs the live loop with no deadline, so that every frame is searched in full.
func (j *Job) films(ctx context.Context, t *table) error {
	count := (j.Trials + trialsPerFilm - 1) / trialsPerFilm
	results, err := seekers.Trials(ctx, j.Pack, j.Opts, j.Progress, "films", 2*count, func(seeker *controller.Seeker, i int) (filmResult, error) {
		return j.runFilm(ctx, seeker, i%count, i >= count)
	})
	add := func(name string, hits, tries int) {
		t.row(name).Hits, t.row(name).Tries = t.row(name).Hits+hits, t.row(name).Tries+tries
	}
	for _, s := range results[:count] {
		add("false answers in seconds of empty, moving video", s.wrong, emptyFrames/scene.FrameRate)
	}
	for _, s := range results[count:] {
		t.row("moving cards answered rightly within 6 frames").Add(s.prompt)
		t.row("  films with any wrong answer").Add(s.wrong > 0)
		add("  later frames in which the card was followed", s.followed, s.owed)
		add("  those frames, of their fixations", s.followed, s.fixations)
	}
	return err
}

func (j *Job) runFilm(ctx context.Context, seeker *controller.Seeker, index int, card bool) (s filmResult, err error) {
	var shown scene.Scene
	film := j.Corpus.Film(j.rng(filmTrial, index), index, card)
	source := &footage.Player{Length: emptyFrames, Frame: func(i int) camera.Frame {
		shown = film(i)
		return shown.Frame()
	}}
	if card {
		source.Length = cardFrames
	}
	right := func(label string, at camera.Gaze) bool {
		return len(shown.Marks) > 0 && j.right(shown.Marks[0], label, at)
	}
	answered := controller.On(func(r *controller.Result) error {
		switch a := r.Answers[0]; {
		case a.Found && !right(a.Guess, a.Gaze):
			s.wrong++
		case a.Found && s.owed == 0:
			s.prompt, s.owed = r.Frame < promptlyFrames, source.Length-source.Played
		}
		return nil
	})
	followed := controller.On(func(seen *controller.Sighting) error {
		if !seen.Lost && s.owed > 0 && right(seen.Label, seen.Gaze) {
			s.followed, s.fixations = s.followed+1, s.fixations+seen.Fixations
		}
		return nil
	})
	loop := controller.Loop{Seeker: seeker, Source: source, Observers: []controller.Observer{answered, followed}}
	err = loop.Run(ctx)
	return s, err
}
