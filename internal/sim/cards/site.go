package cards

import (
	_ "embed"
	"html/template"
	"image"
	"image/png"
	"net/http"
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
