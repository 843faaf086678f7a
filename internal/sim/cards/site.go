package cards

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

type site struct {
	seed      uint64
	condition display.Condition
	deck      deck

	mu        sync.Mutex // one picture at a time, which also bounds the memory
	generator *display.Generator
}

// NewSite returns the page and its pictures. The page starts with the series of
// displays that seed and c give elsewhere.
func NewSite(digits []mnist.Digit, seed uint64, c display.Condition) http.Handler {
	s := &site{seed: seed, condition: c, deck: newDeck(digits), generator: display.NewGenerator(digits, display.PaperClutter)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	mux.HandleFunc("GET /picture.png", s.servePicture)
	return mux
}

func (s *site) servePage(w http.ResponseWriter, _ *http.Request) {
	_ = page.Execute(w, map[string]any{ // fails only if the browser has gone
		"Contrast":        s.condition.Contrast,
		"Eccentricity":    max(s.condition.Eccentricity, 0),
		"Varied":          s.condition.Eccentricity == display.Varied,
		"MaxEccentricity": display.MaxEccentricity,
	})
}

func (s *site) servePicture(w http.ResponseWriter, r *http.Request) {
	wanted, err := parseQuery(r.URL.RawQuery, s.condition)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	picture, labels := s.draw(wanted)
	for _, label := range labels {
		w.Header().Add("Digits", strconv.Itoa(label))
	}
	w.Header().Set("Content-Type", "image/png")
	w.Header().Set("Cache-Control", "no-store") // the next run may have another seed
	_ = png.Encode(w, picture)
}

func (s *site) draw(r request) (picture *image.Gray, labels []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.card {
		digit := s.deck.deal(s.seed, r.index)
		return card(digit), []int{digit.Label}
	}
	trial := s.generator.Trial(s.seed, r.index, r.condition)
	for _, t := range trial.Targets {
		labels = append(labels, t.Label)
	}
	return trial.Picture, labels
}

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
