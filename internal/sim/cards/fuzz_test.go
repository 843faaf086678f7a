package cards

import (
	"testing"

	"example.org/saccade/internal/sim/display"
)

// FuzzQuery checks that a query can ask only for a display that can be made.
func FuzzQuery(f *testing.F) {
	for _, query := range []string{"", "index=3&contrast=0.5&kind=card", "eccentricity=varied", "eccentricity=NaN", "index=1e99", "contrast=1&contrast=2", "%"} {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		r, err := parseQuery(query, display.Condition{})
		c := r.condition
		possible := r.index >= 0 && c.Contrast >= 0 && c.Contrast <= 1 &&
			(c.Eccentricity == display.Varied || c.Eccentricity >= 0 && c.Eccentricity <= display.MaxEccentricity)
		if err == nil && !possible {
			t.Fatalf("accepted as %+v", r)
		}
	})
}
