package paper

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/score"
)

const tableTitle = "Accuracy of pack "

// TableFile is the kind of a file from WriteTable.
var TableFile = output.Text("a table of results", tableTitle)

// WriteTable writes the report for people.
func (r *Report) WriteTable(w io.Writer) error {
	e, pack := r.Job.Experiment, r.Job.Pack.Manifest().Name
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, tableTitle+"%s by eccentricity, ± half the 95%% interval; %d trials a cell", pack, e.Eval.Trials)
	if !r.Job.Scans() {
		fmt.Fprintf(table, " (exhaustive: %d)", min(e.Eval.Trials, e.Eval.ExhaustiveTrials))
	}
	fmt.Fprint(table, ", seed ", e.Seed)
	if r.Job.Pictures != "" {
		fmt.Fprintf(table, ", %s in %s", events.Count(len(r.Job.Digits), "picture"), events.Printable(r.Job.Pictures))
	}
	if r.Job.HeldBack {
		fmt.Fprint(table, ", the last training digits")
	}
	if e.Eval.Lens {
		fmt.Fprint(table, ", through a lens")
	}
	fmt.Fprintln(table)
	for _, c := range r.Contrasts {
		row := func(title, mean string, entry func(Cell) string) {
			fmt.Fprint(table, title)
			for _, cell := range c.Cells {
				fmt.Fprint(table, "\t", entry(cell))
			}
			fmt.Fprint(table, "\t", mean, "\n")
		}
		row(fmt.Sprintf("\nContrast %g", c.Contrast), "mean", func(cell Cell) string { return fmt.Sprintf("%g px", cell.Eccentricity) })
		for _, m := range r.Methods {
			if c.Mean(m).Tries > 0 {
				row(string(m), withInterval(c.Mean(m)), func(cell Cell) string { return withInterval(cell.Accuracy[m]) })
			}
			if mean, ok := r.publishedMean(c, m); ok {
				row("  published", mean, func(cell Cell) string { return short(r.Published(c.Contrast, cell.Eccentricity, m)) })
			}
			if m == StoppingRule {
				row("  found", short(new(c.Tally.Found.Share())), func(cell Cell) string { return short(new(cell.Tally.Found.Share())) })
				saccades := func(t score.Tally) string { return fmt.Sprintf("%.2f", t.Summary(pack).Saccades) }
				row("  saccades made", saccades(c.Tally), func(cell Cell) string { return saccades(cell.Tally) })
			}
		}
		fmt.Fprintf(table, "%v; calibration error %.3f\n", c.Tally.Summary(pack), c.Tally.Reliability.CalibrationError())
	}
	return table.Flush()
}

// publishedMean reports whether any cell has a published value, and words their
// mean if all have.
func (r *Report) publishedMean(c Contrast, m Method) (string, bool) {
	sum, known := 0.0, 0
	for _, cell := range c.Cells {
		if v := r.Published(c.Contrast, cell.Eccentricity, m); v != nil {
			sum, known = sum+*v, known+1
		}
	}
	if known < len(c.Cells) {
		return short(nil), known > 0
	}
	return short(new(sum / float64(known))), true
}

func withInterval(rate score.Rate) string {
	if rate.Tries == 0 {
		return short(nil)
	}
	low, high := rate.Interval()
	return short(new(rate.Share())) + "±" + short(new((high-low)/2))
}

func short(share *float64) string {
	if share == nil {
		return "-"
	}
	return strings.TrimPrefix(fmt.Sprintf("%.3f", *share), "0")
}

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

// FixationsFile is the kind of a file of Job.Fixations.
var FixationsFile = output.Text("a log of fixations", "contrast,eccentricity,trial,truth,truth_x,truth_y,search,fixation,")

// fixationLog writes a CSV row for each fixation. Errors wait for the end.
type fixationLog struct{ *csv.Writer }

func newFixationLog(w io.Writer) fixationLog {
	l := fixationLog{csv.NewWriter(w)}
	l.row("contrast", "eccentricity", "trial", "truth", "truth_x", "truth_y", "search", "fixation", "x", "y",
		"guess", "accuracy_now", "accuracy_next", "gain")
	return l
}

func (l fixationLog) write(c display.Condition, trial int, o outcome) {
	truth := [3]any{"", "", ""}
	if len(o.truth) > 0 {
		truth = [3]any{o.truth[0].Label, o.truth[0].At.X, o.truth[0].At.Y}
	}
	path := func(search string, fixations []events.Fixation) {
		for _, f := range fixations {
			var next, gain any = "", ""
			if f.Next != nil {
				next, gain = *f.Next, *f.Gain
			}
			l.row(c.Contrast, c.Eccentricity, trial, truth[0], truth[1], truth[2], search, f.Index, f.X, f.Y, f.Guess, f.Now, next, gain)
		}
	}
	path("stopping", o.stopped)
	path("forced", o.forced)
}

func (l fixationLog) row(values ...any) {
	fields := make([]string, len(values))
	for i, v := range values {
		fields[i] = fmt.Sprint(v)
	}
	_ = l.Write(fields)
}
