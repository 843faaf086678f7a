package score

import (
	"math"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
)

func TestWilsonInterval(t *testing.T) {
	if low, high := (Rate{81, 263}).Interval(); math.Abs(low-0.2553) > 1e-4 || math.Abs(high-0.3662) > 1e-4 {
		t.Errorf("%.4f to %.4f", low, high)
	}
}

func TestCalibrationErrorWeighsBinsByTheirAnswers(t *testing.T) {
	var r Reliability
	for i := range 30 {
		r.Add(0.9, i < 27) // calibrated
	}
	for range 10 {
		r.Add(1, false)
	}
	if got := r.CalibrationError(); math.Abs(got-0.25) > 1e-9 {
		t.Errorf("%g", got)
	}
}

func TestTallyCountsEachTargetOnce(t *testing.T) {
	at := func(x float64) camera.Gaze { return camera.Gaze{X: x, Scale: 1} }
	find := func(label string, x float64) controller.Answer {
		return controller.Answer{Found: true, Guess: label, Gaze: at(x)}
	}
	tally := Tally{All: true}
	tally.Add(controller.Result{Answers: []controller.Answer{find("1", 2), find("1", -2), find("3", 50), find("4", 115)}},
		[]Target{{"1", at(0)}, {"2", at(50)}, {"4", at(100)}})
	tally.Add(controller.Result{Answers: []controller.Answer{find("1", 0)}}, nil)
	if tally.Recall != (Rate{1, 3}) || tally.Precision != (Rate{1, 5}) || tally.FalseFinds != (Rate{1, 1}) || tally.Guessed != (Rate{1, 1}) {
		t.Errorf("%+v", tally)
	}
}
