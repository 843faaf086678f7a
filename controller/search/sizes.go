package search

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"example.org/saccade/models"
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

// sought returns the range of the longer sides that a pack's targets can have in a
// picture, when their heights are within s.
func (s Sizes) sought(t *models.Traits, picture image.Point) Sizes {
	flattest, tallest := 1.0, 0.0
	for label := range t.Labels {
		_, height := t.Box(label, 0)
		flattest, tallest = min(flattest, height/t.TargetHeight), max(tallest, height/t.TargetHeight)
	}
	most := cmp.Or(s.Max, math.Inf(1)) / flattest
	least := cmp.Or(s.Min/tallest, min(t.Decision.Scan.Smallest, most))
	return Sizes{least, max(min(most, float64(picture.Y)/flattest, 2*float64(picture.X)), least)}
}

// admit reports whether a size is in the range or, as sizes are measured roughly, just outside it.
func (s Sizes) admit(size float64) bool {
	const slack = 1.35
	return size >= s.Min/slack && (s.Max == 0 || size <= s.Max*slack)
}
