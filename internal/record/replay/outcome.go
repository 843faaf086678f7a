package replay

import (
	"fmt"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
)

// Outcome is the event that ends a replay.
type Outcome struct {
	Event     string `json:"event"`
	Frames    int    `json:"frames"`
	Decisions int    `json:"decisions"` // that were recorded in the steps replayed
	// Differing counts the steps with a difference, of which First is the first.
	Differing int         `json:"differing"`
	First     *Difference `json:"first"`
	// Deviation is the largest that was tolerated, 1 being the tolerance.
	Deviation float64    `json:"deviation"`
	Gaps      int        `json:"gaps"`
	Missing   uint64     `json:"missing"`       // steps, in the gaps
	Seconds   float64    `json:"seconds"`       // of the run, from the first frame to the last
	End       record.End `json:"end,omitempty"` // if the replay got there
}

func (o Outcome) String() string {
	line := fmt.Sprintf("replayed %s and %s, %.1f s: ", events.Count(o.Frames, "frame"), events.Count(o.Decisions, "decision"), o.Seconds)
	switch {
	case o.First != nil:
		line += "differences in " + events.Count(o.Differing, "step")
	case o.Deviation > 0:
		line += fmt.Sprintf("as recorded, within %.0f%% of the tolerance", max(100*o.Deviation, 1))
	default:
		line += "exactly as recorded"
	}
	if o.Gaps > 0 {
		line += fmt.Sprintf("; %s left out %s", events.Count(o.Gaps, "gap"), events.Count(int(o.Missing), "step"))
	}
	return line + map[record.End]string{record.AtLimit: "; the recording ends at its size limit", record.CutOff: "; the recording was cut off"}[o.End]
}
