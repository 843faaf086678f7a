package paper

import (
	"encoding/json"
	"io"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/sim/score"
)

// JSONFile is the kind of a file from WriteJSON.
var JSONFile = output.Text("a list of results", `{"event":"accuracy","contrast":`, `{"event":"stopping",`)

// accuracyEvent is one method in one cell or, without an eccentricity, at all of them.
type accuracyEvent struct {
	Event        string   `json:"event"`
	Contrast     float64  `json:"contrast"`
	Eccentricity *float64 `json:"eccentricity"`
	Method       Method   `json:"method"`
	Trials       int      `json:"trials"`
	Accuracy     float64  `json:"accuracy"`
	Low          float64  `json:"low"`
	High         float64  `json:"high"`
	Published    *float64 `json:"published,omitempty"`
}

// stoppingEvent is the stopping rule's summary for a cell, a contrast or everything.
type stoppingEvent struct {
	score.Summary
	Contrast     *float64           `json:"contrast,omitempty"`
	Eccentricity *float64           `json:"eccentricity,omitempty"`
	Reliability  *score.Reliability `json:"reliability,omitempty"`
}

// WriteJSON writes the report as one event a line.
func (r *Report) WriteJSON(w io.Writer) error {
	pack := r.Job.Pack.Manifest().Name
	var lines []any
	for _, c := range r.Contrasts {
		accuracy := func(eccentricity *float64, m Method, rate score.Rate, published *float64) {
			if low, high := rate.Interval(); rate.Tries > 0 {
				lines = append(lines, accuracyEvent{
					"accuracy", c.Contrast, eccentricity, m, rate.Tries,
					events.Round(rate.Share(), 4), events.Round(low, 4), events.Round(high, 4), published,
				})
			}
		}
		stopping := func(eccentricity *float64, t score.Tally) {
			summary := t.Summary(pack)
			summary.Event = "stopping"
			lines = append(lines, stoppingEvent{summary, &c.Contrast, eccentricity, nil})
		}
		for _, cell := range c.Cells {
			for _, m := range r.Methods {
				accuracy(&cell.Eccentricity, m, cell.Accuracy[m], r.Published(c.Contrast, cell.Eccentricity, m))
			}
			stopping(&cell.Eccentricity, cell.Tally)
		}
		for _, m := range r.Methods {
			accuracy(nil, m, c.Mean(m), nil)
		}
		stopping(nil, c.Tally)
	}
	encoder := json.NewEncoder(w)
	for _, line := range append(lines, stoppingEvent{Summary: r.Overall.Summary(pack), Reliability: &r.Overall.Reliability}) {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}
