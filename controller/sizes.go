package controller

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// LeastSize is the smallest height that may be asked for.
const LeastSize = 8

// Sizes is a range of heights in picture pixels. A zero leaves that end to the
// pack and the picture.
type Sizes struct{ Min, Max float64 }

// UnmarshalText reads MIN:MAX, either of which may be left out.
func (s *Sizes) UnmarshalText(text []byte) error {
	low, high, ok := strings.Cut(string(text), ":")
	for end, number := range map[*float64]string{&s.Min: strings.TrimSpace(low), &s.Max: strings.TrimSpace(high)} {
		var err error
		if *end = 0; number != "" {
			*end, err = strconv.ParseFloat(number, 64)
		}
		if err != nil || !ok {
			return fmt.Errorf("%q is not MIN:MAX in pixels, such as 40:200", text)
		}
	}
	return s.check()
}

func (s Sizes) check() error {
	for _, end := range [2]float64{s.Min, s.Max} {
		if end != 0 && (!(end >= LeastSize) || math.IsInf(end, 0)) {
			return fmt.Errorf("a size must be a number of pixels from %d up", LeastSize)
		}
	}
	if s.Max != 0 && s.Max < s.Min {
		return errors.New("the smaller size must come first")
	}
	return nil
}
