// Package score compares answers with a trial's truth, which the controller
// never sees.
package score

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/sim/display"
)

// Target is a label at a place in the controller's world.
type Target struct {
	Label string
	At    camera.Gaze
}

// Truth returns a display's digits, or only those with the label find unless that
// is empty.
func Truth(digits []display.Target, find string) []Target {
	var targets []Target
	for _, d := range digits {
		if label := strconv.Itoa(d.Label); find == "" || find == label {
			targets = append(targets, Target{label, camera.Gaze{X: float64(d.Centre.X), Y: float64(d.Centre.Y), Scale: 1}})
		}
	}
	return targets
}

// Nearest returns the index of the target nearest to an answer, or -1 without
// targets, and whether the answer lies on it.
func Nearest(targets []Target, a controller.Answer) (index int, on bool) {
	const halfDigit = 10
	index, distance := -1, math.Inf(1)
	for i, t := range targets {
		if d := t.At.To(a.Gaze).Length(); d < distance {
			index, distance = i, d
		}
	}
	return index, distance <= halfDigit
}

// Right reports whether an answer's guess is the label of the nearest target.
func Right(targets []Target, a controller.Answer) bool {
	i, _ := Nearest(targets, a)
	return i >= 0 && targets[i].Label == a.Guess
}

// Tally adds up trials.
type Tally struct {
	All bool // the searches owe every target of a display, not just one
	// Picked says that some search was for one label, and its truth left out the others.
	Picked bool

	Trials   int
	Saccades int
	Computed time.Duration

	Guessed, Found Rate // of displays with a target
	FalseFinds     Rate // of displays without
	// A find counts if it is on a target, with its label, and the first there.
	Recall, Precision Rate
	Reliability       Reliability
}

// AddUnscored counts a trial whose truth is unknown.
func (t *Tally) AddUnscored(r controller.Result) {
	t.Trials, t.Saccades, t.Computed = t.Trials+1, t.Saccades+r.Saccades, t.Computed+r.Computed
}

// Add counts one trial.
func (t *Tally) Add(r controller.Result, targets []Target) {
	t.AddUnscored(r)
	best := r.Answers[0]
	t.Reliability.Add(best.Confidence, Right(targets, best))
	if len(targets) == 0 {
		t.FalseFinds.Add(best.Found)
	} else {
		t.Found.Add(best.Found)
		t.Guessed.Add(Right(targets, best))
	}
	var claimed []int
	for _, a := range r.Answers {
		if i, on := Nearest(targets, a); a.Found {
			hit := on && targets[i].Label == a.Guess && !slices.Contains(claimed, i)
			if t.Precision.Add(hit); hit {
				claimed = append(claimed, i)
			}
		}
	}
	owed := len(targets)
	if !t.All {
		owed = min(owed, 1)
	}
	t.Recall.Hits, t.Recall.Tries = t.Recall.Hits+len(claimed), t.Recall.Tries+owed
}

// Summary is the event that ends a run of trials. A share of nothing is null.
type Summary struct {
	Event            string   `json:"event"`
	Pack             string   `json:"pack"`
	Trials           int      `json:"trials"`
	Empty            int      `json:"empty"`
	Accuracy         *float64 `json:"accuracy"`
	Found            *float64 `json:"found"`
	FalseFinds       *float64 `json:"false_finds"`
	Recall           *float64 `json:"recall"`
	Precision        *float64 `json:"precision"`
	CalibrationError *float64 `json:"calibration_error"`
	Saccades         float64  `json:"saccades"`
	Micros           float64  `json:"micros"`
	// AimError is the mean angle, in degrees, between a simulated head and the
	// target that it found.
	AimError *float64 `json:"aim_error,omitempty"`

	// ByTarget words the text for a search that lists or picks among several.
	ByTarget bool `json:"-"`
	tally    Tally
}

// Summary returns the means so far.
func (t *Tally) Summary(pack string) Summary {
	share := func(r Rate) *float64 {
		if r.Tries == 0 {
			return nil
		}
		return new(events.Round(r.Share(), 4))
	}
	trials := float64(max(t.Trials, 1))
	s := Summary{
		Event: "summary", Pack: pack, Trials: t.Trials, Empty: t.FalseFinds.Tries, tally: *t,
		Accuracy: share(t.Guessed), Found: share(t.Found), FalseFinds: share(t.FalseFinds),
		Recall: share(t.Recall), Precision: share(t.Precision),
		Saccades: events.Round(float64(t.Saccades)/trials, 3), Micros: math.Round(float64(t.Computed.Microseconds()) / trials),
	}
	if t.Found.Tries+t.FalseFinds.Tries > 0 {
		s.CalibrationError = new(events.Round(t.Reliability.CalibrationError(), 4))
	}
	return s
}

func (s Summary) String() string {
	var parts []string
	add := func(r Rate, format string) {
		if r.Tries > 0 {
			parts = append(parts, fmt.Sprintf(format, r))
		}
	}
	if s.ByTarget {
		add(s.tally.Recall, "%v targets found and read")
		add(s.tally.Precision, "%v finds right")
	} else {
		add(s.tally.Guessed, "%v guessed right")
		add(s.tally.Found, "%v found")
	}
	add(s.tally.FalseFinds, "a false find in %v without the target")
	parts = append(parts, fmt.Sprintf("%.2f saccades and %.2f ms a search", s.Saccades, s.Micros/1000))
	if s.AimError != nil {
		parts = append(parts, fmt.Sprintf("head %.1f° from the target", *s.AimError))
	}
	return fmt.Sprintf("%s, pack %s: %s", events.Count(s.Trials, "trial"), events.Printable(s.Pack), strings.Join(parts, "; "))
}

// Rate is so many hits in so many tries.
type Rate struct {
	Hits  int `json:"hits"`
	Tries int `json:"tries"`
}

// Add counts one try.
func (r *Rate) Add(hit bool) {
	r.Tries++
	if hit {
		r.Hits++
	}
}

// Share returns hits over tries, or 0 without any.
func (r Rate) Share() float64 { return float64(r.Hits) / float64(max(r.Tries, 1)) }

// Interval returns Wilson's 95% interval.
func (r Rate) Interval() (low, high float64) {
	const z = 1.96
	n, p := float64(r.Tries), r.Share()
	middle, half := (n*p+z*z/2)/(n+z*z), z*math.Sqrt(n*p*(1-p)+z*z/4)/(n+z*z)
	return max(middle-half, 0), min(middle+half, 1)
}

func (r Rate) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", r.Hits, r.Tries, 100*r.Share())
}

// Reliability sorts answers into 15 equal bins by their confidence.
type Reliability [15]Bin

// Bin is the answers of about one confidence.
type Bin struct {
	Rate
	Confidence float64 `json:"confidence"` // their mean
}

// Add counts one answer.
func (r *Reliability) Add(confidence float64, right bool) {
	bin := &r[min(int(confidence*float64(len(r))), len(r)-1)]
	bin.Add(right)
	bin.Confidence += (confidence - bin.Confidence) / float64(bin.Tries)
}

// CalibrationError returns the mean gap between a bin's confidence and its
// accuracy, weighted by its answers.
func (r *Reliability) CalibrationError() float64 {
	gap, answers := 0.0, 0
	for _, bin := range r {
		gap, answers = gap+math.Abs(bin.Confidence-bin.Share())*float64(bin.Tries), answers+bin.Tries
	}
	return gap / float64(max(answers, 1))
}
