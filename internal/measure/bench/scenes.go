package bench

import (
	"context"
	"errors"
	"image"
	"io"
	"math/rand/v2"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/dense"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

const densePyramid = "the dense pyramid, 640x480"

// stopwatch collects times by name, in the order in which the names are first used.
type stopwatch struct {
	names  []string
	micros map[string][]float64
}

func (s *stopwatch) add(name string, took time.Duration) {
	if s.micros[name] == nil {
		s.names = append(s.names, name)
	}
	s.micros[name] = append(s.micros[name], took.Seconds()*1e6)
}

func (s *stopwatch) time(name string, do func() error) error {
	start := time.Now()
	err := do()
	s.add(name, time.Since(start))
	return err
}

// Scenes times searching and following in BGR frames, against the same What run
// densely. Each round has new pictures, and each figure is their median.
func Scenes(ctx context.Context, pack *models.Pack, corpus *scene.Corpus, rounds int) (_ []Timing, err error) {
	const (
		picturesPerRound = 11
		card, card4K     = "finding a card, 640x480", "finding it at 3840x2160"
	)
	pyramid, err := dense.New(pack, scene.FrameSize)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, pyramid.Close()) }()
	eye, err := pack.Open(onnxrt.Open)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, eye.Close()) }()
	seeker, err := controller.NewSeeker(eye, controller.DefaultOpts(eye.Manifest()))
	if err != nil {
		return nil, err
	}
	watch := stopwatch{micros: map[string][]float64{}}
	search := func(name string, s scene.Scene) error {
		frame := inColour(s.Picture)
		return watch.time(name, func() error { _, err := seeker.Picture(&frame); return err })
	}
	for i := range rounds * picturesPerRound {
		rng := func() *rand.Rand { return rand.New(rand.NewPCG(1, uint64(i))) }
		err := errors.Join(ctx.Err(), watch.time(densePyramid, pyramid.RunNetworks),
			search("ruling 640x480 empty", corpus.Empty(rng(), i)),
			search(card, corpus.Card(rng(), i)),
			search(card4K, corpus.CardAt(rng(), i, image.Pt(3840, 2160))),
			follow(ctx, seeker, corpus.Film(rng(), i, true), &watch))
		if err != nil {
			return nil, err
		}
	}
	var timings []Timing
	for _, name := range watch.names {
		t := Timing{Event: "timing", Name: name, Micros: events.Round(numeric.Median(watch.micros[name]), 1), Baseline: densePyramid}
		if name == card4K {
			t.Baseline = card
		}
		if t.Speedup = events.Round(numeric.Median(watch.micros[t.Baseline])/t.Micros, 2); name == densePyramid {
			t.Baseline, t.Speedup = "", 0
		}
		timings = append(timings, t)
	}
	return timings, nil
}

// follow adds the mean time of a short film's followed frames.
func follow(ctx context.Context, seeker *controller.Seeker, film func(int) scene.Scene, watch *stopwatch) error {
	var frames reel
	for i := range 12 {
		frames = append(frames, inColour(film(i).Picture))
		frames[i].Seq = uint64(i)
	}
	var total, count time.Duration
	err := (&controller.Loop{
		Seeker: seeker, Source: &frames,
		Track: func(s controller.Sighting) error { total, count = total+s.Computed, count+1; return nil },
	}).Run(ctx)
	if count > 0 {
		watch.add("following, per 640x480 frame", total/count)
	}
	return err
}

// reel is a camera.Source of frames in memory.
type reel []camera.Frame

func (r *reel) Next(context.Context) (camera.Frame, error) {
	if len(*r) == 0 {
		return camera.Frame{}, io.EOF
	}
	frame := (*r)[0]
	*r = (*r)[1:]
	return frame, nil
}

func (r *reel) Close() error { return nil }

// inColour returns a picture as a colour camera would deliver it.
func inColour(picture *image.Gray) camera.Frame {
	return camera.FromImage(new(camera.FromGray(picture)).RGBA())
}
