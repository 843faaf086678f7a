package controller_test

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/models/builtin"
)

// vigil is a noisy camera, of five frames a second, in front of blank paper, on which a digit may appear.
type vigil struct {
	digit           label
	contrast, noise float64 // in grey levels
	appears         int
	next, frames    int
	file            bool
	before          func(*controller.Loop) // each frame, if not nil

	loop     *controller.Loop
	searched []int
	found    int // the frame, or 0
}

var dawn = time.Unix(1, 0)

func (v *vigil) Next(context.Context) (camera.Frame, error) {
	if v.next == v.frames || v.found > 0 {
		return camera.Frame{}, io.EOF
	}
	if v.before != nil {
		v.before(v.loop)
	}
	frame, rng := page(96, 64), rand.New(rand.NewPCG(uint64(v.next), 1))
	if v.next >= v.appears {
		frame = page(96, 64, v.digit)
	}
	for i, p := range frame.Planes[0].Pix {
		frame.Planes[0].Pix[i] = uint8(200.5 - v.contrast*float64(220-p)/180 + v.noise*rng.NormFloat64())
	}
	if frame.Seq = uint64(v.next); !v.file {
		frame.Captured = dawn.Add(time.Duration(v.next) * 200 * time.Millisecond)
	}
	v.next++
	return frame, nil
}

func (v *vigil) Close() error { return nil }

func (v vigil) run(t *testing.T, seeker *controller.Seeker) *vigil {
	observe := func(s *controller.Step) error {
		if s.Fixations > 0 {
			v.searched = append(v.searched, int(s.Frame.Seq))
		}
		if len(s.Tracks) > 0 {
			v.found = int(s.Frame.Seq)
		}
		return nil
	}
	v.loop = &controller.Loop{Seeker: seeker, Source: &v, Observers: []controller.Observer{observe}}
	must.Do(t, v.loop.Run(t.Context()))
	return &v
}

func TestAnEmptyLiveViewIsSearchedOnlyAfterEachNapOrOrder(t *testing.T) {
	seeker, empty := newSeeker(t, builtin.Digits, nil), vigil{noise: 5, appears: 99, frames: 40}
	if got := empty.run(t, seeker).searched; !slices.Equal(got, []int{0, 1, 2, 3, 4, 5, 30}) {
		t.Errorf("searched frames %v, want the first second's and one more", got)
	}

	ordered, frame := empty, 0
	ordered.frames, ordered.before = 11, func(l *controller.Loop) {
		if frame++; frame == 11 {
			l.Obey(controller.Command{Kind: controller.Find, Label: "7"})
		}
	}
	if got := ordered.run(t, newSeeker(t, builtin.Digits, nil)).searched; !slices.Contains(got, 10) {
		t.Errorf("searched frames %v, and not the one after an order", got)
	}

	file := empty
	file.file, file.frames = true, 10
	if got := file.run(t, seeker).searched; len(got) != 10 {
		t.Errorf("searched only frames %v of a file", got)
	}
}

func TestALullIsRemembered(t *testing.T) {
	seeker := newSeeker(t, builtin.Digits, nil)
	memory, _ := vigil{noise: 5, appears: 99, frames: 10}.run(t, seeker).loop.Memory(dawn)
	restored := false
	got := vigil{noise: 5, appears: 99, next: 10, frames: 40, before: func(l *controller.Loop) {
		if !restored {
			restored = true
			must.Get(0, l.Restore(seeker, memory, dawn))
		}
	}}.run(t, seeker).searched
	if !slices.Equal(got, []int{30}) {
		t.Errorf("searched frames %v, want only 30", got)
	}
}

func TestALullDoesNotDelayTheSmallestOrFaintestFind(t *testing.T) {
	seeker, rng, finds := newSeeker(t, builtin.Digits, nil), rand.New(rand.NewPCG(1, 1)), 0
	for _, noise := range []float64{0, 2, 4, 8} {
		for _, contrast := range []float64{8, 12, 18, 27, 40, 160} {
			v := vigil{noise: noise, contrast: contrast, appears: 8, frames: 14}
			v.digit = label{strconv.Itoa(2 + rng.IntN(8)), 12 + 72*rng.Float64(), 12 + 40*rng.Float64(), 16}
			live := v.run(t, seeker)
			v.file, v.next = true, v.appears
			if want := v.run(t, seeker).found; live.found != want || slices.Contains(live.searched, 7) {
				t.Errorf("contrast %v, noise %v: found in frame %d, want %d; searched %v", contrast, noise, live.found, want, live.searched)
			}
			finds += min(live.found, 1)
		}
	}
	if t.Log(finds, "of 24 were found"); finds < 10 {
		t.Error("that is too few to tell")
	}
}
