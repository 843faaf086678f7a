package score

import (
	"fmt"
	"math"
)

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
