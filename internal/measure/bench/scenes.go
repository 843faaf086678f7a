package bench

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/measure/dense"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// The names of the rows.
const (
	densePyramid = "the dense pyramid, 640x480"
	empty        = "ruling 640x480 empty"
	card, card4K = "finding a card, 640x480", "finding it at 3840x2160"
	following    = "following, per 640x480 frame"
)

// stopwatch collects microseconds by name.
type stopwatch map[string][]float64

func (s stopwatch) add(name string, took time.Duration) {
	s[name] = append(s[name], took.Seconds()*1e6)
}

func (s stopwatch) time(name string, do func() error) error {
	start := time.Now()
	err := do()
	s.add(name, time.Since(start))
	return err
}

// Scenes times searching and following in BGR frames, against the same What run
// densely. Each round has new pictures, and each figure is their median.
func Scenes(ctx context.Context, pack *models.Pack, corpus *scene.Corpus, rounds int) (_ []Timing, err error) {
	const picturesPerRound = 11
	pyramid, err := dense.New(pack, scene.FrameSize)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, pyramid.Close()) }()
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, controller.DefaultOpts(new(pack.Manifest())))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, seeker.Eye().Close()) }()
	watch := stopwatch{}
	search := func(name string, s scene.Scene) error {
		frame := inColour(s.Picture)
		return watch.time(name, func() error { _, err := seeker.Picture(&frame); return err })
	}
	for i := range rounds * picturesPerRound {
		rng := func() *rand.Rand { return rand.New(rand.NewPCG(1, uint64(i))) }
		err := errors.Join(ctx.Err(), watch.time(densePyramid, pyramid.RunNetworks),
			search(empty, corpus.Empty(rng(), i)),
			search(card, corpus.Card(rng(), i)),
			search(card4K, corpus.CardAt(rng(), i, image.Pt(3840, 2160))),
			follow(ctx, seeker, corpus.Film(rng(), i, true), watch))
		if err != nil {
			return nil, err
		}
	}
	var timings []Timing
	baselines := map[string]string{empty: densePyramid, card: densePyramid, card4K: card, following: densePyramid}
	for _, name := range []string{densePyramid, empty, card, card4K, following} {
		if watch[name] == nil { // no card was followed
			continue
		}
		t := Timing{Event: "timing", Name: name, Micros: events.Round(numeric.Median(watch[name]), 1), Baseline: baselines[name]}
		if t.Baseline != "" {
			t.Speedup = events.Round(numeric.Median(watch[t.Baseline])/t.Micros, 2)
		}
		timings = append(timings, t)
	}
	return timings, nil
}

// follow adds the mean time of a short film's followed frames.
func follow(ctx context.Context, seeker *controller.Seeker, film func(int) scene.Scene, watch stopwatch) error {
	var frames []camera.Frame
	for i := range 12 {
		frames = append(frames, inColour(film(i).Picture))
	}
	var total, count time.Duration
	timed := controller.On(func(s *controller.Sighting) error {
		if !s.Lost {
			total, count = total+s.Computed, count+1
		}
		return nil
	})
	err := (&controller.Loop{
		Seeker: seeker, Source: &footage.Player{Length: len(frames), Frame: func(i int) camera.Frame { return frames[i] }},
		Observers: []controller.Observer{timed},
	}).Run(ctx)
	if count > 0 {
		watch.add(following, total/count)
	}
	return err
}

// inColour returns a picture as a colour camera would deliver it.
func inColour(picture *image.Gray) camera.Frame {
	return camera.FromImage(new(camera.FromGray(picture)).RGBA())
}
