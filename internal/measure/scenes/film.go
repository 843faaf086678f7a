package scenes

import (
	"context"

	"example.org/saccade/internal/measure/bench/footage"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/internal/train/seekers"
)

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
