package replay

import (
	"fmt"
	"math"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
)

// The tolerances. Processors round differently, and through the sampler's integer
// weights a last bit can become a grey level.
const (
	pixels      = 1.0  // of a target's place and size, or else
	shareOfSize = 0.02 // whichever is more
	confidence  = 0.02
	degrees     = 0.2 // of a move
	speed       = 2.0 // degrees a second
)

// deviation returns how far a decision is from the recorded one, 1 being the tolerance.
// Messages may be reworded, and are not compared.
func deviation(recorded, replayed record.Decision) float64 {
	a, b := recorded, replayed
	if a.Kind != b.Kind || a.Label != b.Label {
		return math.Inf(1)
	}
	return max(
		max(math.Hypot(a.X-b.X, a.Y-b.Y), math.Abs(a.Size-b.Size))/max(pixels, shareOfSize*a.Size),
		math.Abs(a.Confidence-b.Confidence)/confidence,
		math.Hypot(a.Pan-b.Pan, a.Tilt-b.Tilt)/degrees,
		math.Hypot(a.Velocity[0]-b.Velocity[0], a.Velocity[1]-b.Velocity[1])/speed,
	)
}

// Difference is a decision that is not the recorded one.
type Difference struct {
	Step  uint64  `json:"step"`
	Frame *uint64 `json:"frame"` // nil for a step without one
	// Either is nil if the other side made more decisions.
	Recorded *record.Decision `json:"recorded"`
	Replayed *record.Decision `json:"replayed"`
}

func (d *Difference) Error() string {
	where := fmt.Sprintf("step %d", d.Step)
	if d.Frame != nil {
		where += fmt.Sprintf(", frame %d", *d.Frame)
	}
	say := func(d *record.Decision) string {
		if d == nil {
			return "no decision"
		}
		return d.String()
	}
	return fmt.Sprintf("%s differs. Recorded: %s. Replayed: %s", where, say(d.Recorded), say(d.Replayed))
}

// compare returns a step's first difference, if any, and the largest deviation before it.
func compare(recorded *record.Step, replayed []record.Decision) (_ *Difference, largest float64) {
	at := func(decisions []record.Decision, i int) *record.Decision {
		if i < len(decisions) {
			return &decisions[i]
		}
		return nil
	}
	for i := range max(len(recorded.Decisions), len(replayed)) {
		if a, b := at(recorded.Decisions, i), at(replayed, i); a != nil && b != nil && deviation(*a, *b) <= 1 {
			largest = max(largest, deviation(*a, *b))
		} else {
			d := &Difference{Step: recorded.Index, Recorded: a, Replayed: b}
			if recorded.Frame != nil {
				d.Frame = &recorded.Frame.Seq
			}
			return d, largest
		}
	}
	return nil, largest
}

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
