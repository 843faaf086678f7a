package expect

import (
	"fmt"
	"math"
)

// frame identifies a picture.
type frame struct {
	file  string
	index uint64
}

func (a Answer) frame() frame { return frame{a.File, a.Frame} }

func (f frame) String() string {
	if f.file == "" {
		return fmt.Sprintf("frame %d", f.index)
	}
	return fmt.Sprintf("%s frame %d", f.file, f.index)
}

// Compare returns a line for each difference between the file and a run. Answers
// of one frame may come in any order.
func (f File) Compare(got []Answer) (differences []string) {
	unmet, unmatched := f.match(got)
	for _, want := range unmet {
		at := want.frame()
		switch others, seen := unmatched[at]; {
		case !seen:
			differences = append(differences, fmt.Sprintf("%v is missing; expected %v", at, want))
		case len(others) == 0:
			differences = append(differences, fmt.Sprintf("%v: expected %v too", at, want))
		default:
			differences = append(differences, fmt.Sprintf("%v: expected %v, got %v", at, want, others[0]))
			unmatched[at] = others[1:]
		}
	}
	for _, a := range got {
		at := a.frame()
		for _, extra := range unmatched[at] {
			differences = append(differences, fmt.Sprintf("%v: got %v, which is not in the file", at, extra))
		}
		delete(unmatched, at)
	}
	return differences
}

// match pairs as many answers as it can, and returns the rest of the file's and of the
// run's. Taking the first that fits would not do: an expectation with no place could
// take the only answer that meets another.
func (f File) match(got []Answer) (unmet []Answer, unmatched map[frame][]Answer) {
	inFrame, met := map[frame][]int{}, make([]*Answer, len(got))
	for i, a := range got {
		inFrame[a.frame()] = append(inFrame[a.frame()], i)
	}
	var claim func(want *Answer, tried map[int]bool) bool
	claim = func(want *Answer, tried map[int]bool) bool {
		for _, i := range inFrame[want.frame()] {
			if !tried[i] && f.meets(got[i], *want) {
				if tried[i] = true; met[i] == nil || claim(met[i], tried) {
					met[i] = want
					return true
				}
			}
		}
		return false
	}
	for _, want := range f.Answers {
		if !claim(&want, map[int]bool{}) {
			unmet = append(unmet, want)
		}
	}
	unmatched = map[frame][]Answer{}
	for i, a := range got {
		rest := unmatched[a.frame()]
		if met[i] == nil {
			rest = append(rest, a)
		}
		unmatched[a.frame()] = rest // even if empty, to tell the frame from a missing one
	}
	return unmet, unmatched
}

func (f File) meets(got, want Answer) bool {
	if !got.Found || !want.Found {
		return got.Found == want.Found
	}
	miss := func(got, want *float64) float64 {
		if want == nil {
			return 0
		}
		return *got - *want
	}
	return got.Label == want.Label && math.Hypot(miss(got.X, want.X), miss(got.Y, want.Y)) <= f.Tolerance
}
