package paper

import (
	"encoding/csv"
	"fmt"
	"io"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/sim/display"
)

// FixationsFile is the kind of a file of Job.Fixations.
var FixationsFile = output.Text("a log of fixations", "contrast,eccentricity,trial,truth,truth_x,truth_y,search,fixation,")

// fixationLog writes a CSV row for each fixation. Errors wait for flush.
type fixationLog struct{ csv *csv.Writer }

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
	_ = l.csv.Write(fields)
}

func (l fixationLog) flush() error {
	l.csv.Flush()
	return l.csv.Error()
}
