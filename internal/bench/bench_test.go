package bench

import (
	"errors"
	"math"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/display"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/models/builtin"
)

func TestASearchIsTimedAgainstItsOwnWhatRunDensely(t *testing.T) {
	pack, errPack := builtin.Load(builtin.Clutter)
	digits, errDigits := mnist.Test()
	if err := errors.Join(errPack, errDigits); err != nil {
		t.Fatal(err)
	}
	var s suite
	for i := range 2 {
		trial := display.NewGenerator(digits, display.PaperClutter).Trial(1, i, display.Condition{Contrast: 0.7, Eccentricity: 30})
		s.frames = append(s.frames, camera.FromGray(trial.Picture))
	}
	if err := s.addSearch(pack); err != nil {
		t.Fatal(err)
	}
	for _, c := range s.closers {
		defer c.Close()
	}
	timings, err := measure(t.Context(), s.tasks, 1, len(s.frames))
	if err != nil {
		t.Fatal(err)
	}
	dense, search := timings[0], timings[1]
	if search.Baseline != "clutter: What, densely" || math.Abs(search.Speedup-dense.Micros/search.Micros) > 0.02 {
		t.Errorf("%+v", timings)
	}
}
