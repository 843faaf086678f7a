package controller_test

import (
	"slices"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/models/builtin"
)

type thrifty struct {
	film
	returned []uint64
}

func (s *thrifty) Recycle(f camera.Frame) { s.returned = append(s.returned, f.Seq) }

func TestALoopGivesBackOnlyFramesThatNobodyHasKept(t *testing.T) {
	source := &thrifty{frames: 3, labels: func(int) []label { return []label{{"5", 160, 120, 60}} }}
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
