package paper

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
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
