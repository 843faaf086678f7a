package controller_test

import (
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/models/builtin"
)

type thrifty struct {
	film
	returned int
}

func (s *thrifty) Recycle(camera.Frame) { s.returned++ }

func TestALoopGivesBackOnlyFramesThatNobodyElseHasSeen(t *testing.T) {
	seeker, seen := newSeeker(t, builtin.Digits, nil), false
	see := func(f *camera.Frame) { seen = seen || f.Planes[0].Pix != nil }
	step, fixation := func(s controller.Step) { see(s.Frame) }, func(x controller.Fixation) { see(x.Frame) }
	for name, c := range map[string]struct {
		observer controller.Observer
		trace    func(controller.Fixation)
		returned int
	}{
		"alone":     {returned: 2},
		"no pixels": {observer: controller.Observer{Step: step, Fixation: fixation, NoPixels: true}, returned: 2},
		"step":      {observer: controller.Observer{Step: step}},
		"fixation":  {observer: controller.Observer{Fixation: fixation}},
		"trace":     {trace: fixation},
	} {
		source := &thrifty{frames: 2, labels: func(int) []label { return []label{{"5", 160, 120, 60}} }}
		seeker.Trace, seen = c.trace, false
		loop := controller.Loop{
			Seeker: seeker, Source: camera.Turned(source, camera.Upright), Observers: []controller.Observer{c.observer},
			Report: func(controller.Result) error { return nil },
		}
		if err := loop.Run(t.Context()); err != nil || source.returned != c.returned || seen != (c.returned == 0) {
			t.Errorf("%s: %d frames given back, pixels seen: %v; %v", name, source.returned, seen, err)
		}
	}
}
