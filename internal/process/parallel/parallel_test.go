package parallel

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestOrderedKeepsTheOrderOfUnevenJobs(t *testing.T) {
	jobs, got := []int{9, 1, 0, 5, 2, 0, 7, 3, 1, 0, 4}, []int{}
	err := Ordered(t.Context(), slices.Values(jobs),
		func(_, job int) error { time.Sleep(time.Duration(job) * time.Millisecond); return nil },
		func(job int) error { got = append(got, job); return nil })
	if err != nil || !slices.Equal(got, jobs) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestOrderedStopsAnEndlessSourceAtAnError(t *testing.T) {
	for _, inWork := range []bool{true, false} {
		var made atomic.Int64
		endless := func(yield func(int) bool) {
			for i := 0; yield(i); i++ {
				made.Add(1)
			}
		}
		failure := errors.New("failure")
		fail := func(here bool, job int) error {
			if here && job == 3 {
				return failure
			}
			return nil
		}
		err := Ordered(t.Context(), endless, func(_, job int) error { return fail(inWork, job) }, func(job int) error { return fail(!inWork, job) })
		if !errors.Is(err, failure) || made.Load() > int64(10+5*Workers(1<<20)) {
			t.Errorf("%v after %d jobs", err, made.Load())
		}
	}
}
