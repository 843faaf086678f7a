package controller_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/models/builtin"
)

// film is 320x240 pages. Its first label in each frame is the one to follow.
type film struct {
	frames int
	labels func(frame int) []label
}

func (f *film) source() camera.Source {
	return &footage.Player{Length: f.frames, Frame: func(i int) camera.Frame { return page(320, 240, f.labels(i)...) }}
}

// watch checks a film's events against a pattern. Each is written with its frame:
// "3:A7 " for an answer of 7, "3:- " for none, "3:T7 " for a track and "3:L7 " for lost.
func watch(t *testing.T, f *film, pace controller.Pace, pattern string) (fixations []int) {
	t.Helper()
	var log strings.Builder
	note := func(frame uint64, kind, text string, at camera.Gaze) {
		if (kind == "A" || kind == "T") && !f.labels(int(frame))[0].isAt(at) {
			t.Errorf("frame %d: %s%s at %+v", frame, kind, text, at)
		}
		fmt.Fprintf(&log, "%d:%s%s ", frame, kind, text)
	}
	observe := func(e controller.Event) error {
		switch e := e.(type) {
		case *controller.Result:
			if a := e.Answers[0]; a.Found {
				note(e.Frame, "A", a.Guess, a.Gaze)
			} else {
				note(e.Frame, "-", "", a.Gaze)
			}
		case *controller.Sighting:
			if e.Lost {
				note(e.Frame, "L", e.Label, e.Gaze)
			} else {
				note(e.Frame, "T", e.Label, e.Gaze)
				fixations = append(fixations, e.Fixations)
			}
		}
		return nil
	}
	loop := controller.Loop{Seeker: newSeeker(t, builtin.Digits, nil), Source: f.source(), Pace: pace, Observers: []controller.Observer{controller.On(observe)}}
	must.Do(t, loop.Run(t.Context()))
	if !regexp.MustCompile("^" + pattern + "$").MatchString(log.String()) {
		t.Errorf("events %q, want %s", &log, pattern)
	}
	return fixations
}

func TestAMovingGrowingDigitCostsAFixationAFrameAndIsLostWhenItGoes(t *testing.T) {
	fixations := watch(t, &film{frames: 28, labels: func(i int) []label {
		if i >= 22 {
			return nil
		}
		return []label{{"5", 30 + 0.55*float64(i*i), 60 + 5*float64(i), 24 + 1.5*float64(i)}}
	}}, nil, `0:A5 (\d+:T5 ){21}25:L5 25:- 26:- 27:- `)
	total := 0
	for _, n := range fixations {
		total += n
	}
	if total > len(fixations)*12/10 {
		t.Errorf("fixations by frame: %v", fixations)
	}
}

func TestADigitThatIsHiddenOrJumpsIsTakenUpWithNoNewAnswer(t *testing.T) {
	watch(t, &film{frames: 9, labels: func(i int) []label {
		labels := []label{{"4", 60, 120, 60}}
		switch {
		case i == 3 || i == 4:
			return nil
		case i >= 7: // beside a clear digit with another label
			return []label{{"4", 190, 100, 60}, {"8", 70, 200, 60}}
		}
		return labels
	}}, nil, `0:A4 1:T4 2:T4 5:T4 6:T4 7:T4 8:T4 `)
}

func TestAChangedDigitGivesANewAnswer(t *testing.T) {
	watch(t, &film{frames: 6, labels: func(i int) []label { return []label{{"238"[i/2:][:1], 200, 90, 50}} }},
		nil, `0:A2 1:T2 2:L2 2:A3 3:T3 4:L3 4:A8 5:T8 `)
}

func TestAnUnfinishedSearchGoesOnInTheNextFrame(t *testing.T) {
	watch(t, &film{frames: 16, labels: func(int) []label { return []label{{"6", 290, 210, 20}} }},
		func(fixations int) bool { return fixations < 2 }, `([2-9]|1\d):A6 (\d+:T6 )+`)
}

type thrifty struct {
	camera.Source
	returned []uint64
}

func (s *thrifty) Recycle(f camera.Frame) { s.returned = append(s.returned, f.Seq) }

func TestALoopGivesBackOnlyFramesThatNobodyHasKept(t *testing.T) {
	source := &thrifty{Source: (&film{3, func(int) []label { return nil }}).source()}
	var kept *camera.Frame
	keepSecond := func(s *controller.Step) error {
		if s.Frame.Seq == 1 {
			kept = s.KeepFrame()
		}
		return nil
	}
	loop := controller.Loop{Seeker: newSeeker(t, builtin.Digits, nil), Source: camera.Turned(source, camera.Upright), Observers: []controller.Observer{keepSecond}}
	if err := loop.Run(t.Context()); err != nil || !slices.Equal(source.returned, []uint64{0, 2}) || kept.Seq != 1 {
		t.Errorf("frames %v given back, and %d kept; %v", source.returned, kept.Seq, err)
	}
}
