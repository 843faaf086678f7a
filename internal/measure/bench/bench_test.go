package bench

import (
	"image"
	"math"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
)

func TestASearchIsTimedAgainstItsOwnWhatRunDensely(t *testing.T) {
	pack, digits := must.Get(builtin.Load(builtin.Clutter)), must.Get(mnist.Test())
	var s suite
	for i := range 2 {
		trial := display.NewGenerator(digits, display.PaperClutter).Trial(1, i, display.Condition{Contrast: 0.7, Eccentricity: 30})
		s.frames = append(s.frames, camera.FromGray(trial.Picture))
	}
	must.Get(0, s.addSearch(pack))
	defer s.Close()
	timings := must.Get(measure(t.Context(), s.tasks, 1, len(s.frames)))
	dense, search := timings[0], timings[1]
	if search.Baseline != "clutter: What, densely" || math.Abs(search.Speedup-dense.Micros/search.Micros) > 0.02 {
		t.Errorf("%+v", timings)
	}
}

func TestATaughtPackIsTimedBesideDigits(t *testing.T) {
	digits := must.Get(builtin.Load(builtin.Digits))
	m := digits.Manifest()
	m.Name, m.What.Temperature = "taught", 1
	what, where := digits.Networks()
	taught := must.Get(models.New(m, what, where))
	s := suite{frames: []camera.Frame{camera.FromGray(image.NewGray(display.Bounds))}}
	must.Get(0, s.addFixations(taught, digits))
	defer s.Close()
	timings, err := measure(t.Context(), s.tasks, 1, 1)
	if err != nil || len(timings) != 6 {
		t.Fatal(timings, err)
	}
	if last := timings[5]; last.Name != "taught: fixation, 640x480 YUV420" || last.Baseline != timings[4].Name || last.Speedup == 0 {
		t.Errorf("%+v", timings)
	}
}
