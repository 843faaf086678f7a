package cards

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"

	"example.org/saccade/internal/sim/display"
)

// request names one picture.
type request struct {
	index     int
	card      bool
	condition display.Condition
}

// parseQuery lays a query's settings over c.
func parseQuery(query string, c display.Condition) (request, error) {
	r := request{condition: c}
	values, err := url.ParseQuery(query)
	if err != nil {
		return r, errors.New("the query is malformed; write it as index=3&contrast=0.5")
	}
	for name, texts := range values {
		if len(texts) > 1 {
			return r, fmt.Errorf("%q is given twice; give it once", name)
		}
		if err := r.set(name, texts[0]); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r *request) set(name, text string) error {
	v, err := strconv.ParseFloat(text, 64)
	upTo := func(high float64) bool { return err == nil && v >= 0 && v <= high }
	switch name {
	case "index":
		if !upTo(math.MaxInt32) || v != math.Trunc(v) {
			return fmt.Errorf("index must be a whole number from 0 to %d", math.MaxInt32)
		}
		r.index = int(v)
	case "kind":
		if r.card = text == "card"; !r.card && text != "display" {
			return errors.New("kind must be display or card")
		}
	case "contrast":
		if r.condition.Contrast = v; !upTo(1) {
			return errors.New("contrast must be from 0 to 1")
		}
	case "eccentricity":
		if r.condition.Eccentricity = v; text == "varied" {
			r.condition.Eccentricity = display.Varied
		} else if !upTo(display.MaxEccentricity) {
			return fmt.Errorf("eccentricity must be from 0 to %d, or varied", display.MaxEccentricity)
		}
	default:
		return fmt.Errorf("%q is unknown; use index, kind, contrast or eccentricity", name)
	}
	return nil
}
