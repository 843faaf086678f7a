package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Trouble is a kind of fault.
type Trouble string

// The kinds.
const (
	BusErrors Trouble = "bus"       // one transaction fails for each millisecond
	BrownOut  Trouble = "brown-out" // the servo board resets
	NoPower   Trouble = "no-power"  // the servos' supply is off
	PanJam    Trouble = "pan-jam"
	TiltJam   Trouble = "tilt-jam"
	Stall     Trouble = "stall" // the camera is silent
	Drops     Trouble = "drops" // it loses half its frames
	Dark      Trouble = "dark"
	PasserBy  Trouble = "passer-by"
	Frozen    Trouble = "frozen"  // the camera repeats its last picture
	Overlay   Trouble = "overlay" // it draws a clock into the picture
)

// Troubles lists them all.
var Troubles = []Trouble{BusErrors, BrownOut, NoPower, PanJam, TiltJam, Stall, Drops, Dark, PasserBy, Frozen, Overlay}

// Fault is a trouble over some of the rig's time.
type Fault struct {
	Trouble
	At, For time.Duration
}

// UnmarshalText reads KIND@START or KIND@START+LENGTH, such as stall@2s+1.5s.
// The length is otherwise a second.
func (f *Fault) UnmarshalText(text []byte) error {
	kind, times, _ := strings.Cut(string(text), "@")
	start, length, ok := strings.Cut(times, "+")
	if !ok {
		length = "1s"
	}
	at, atErr := time.ParseDuration(start)
	lasts, lastsErr := time.ParseDuration(length)
	if *f = (Fault{Trouble(kind), at, lasts}); !slices.Contains(Troubles, f.Trouble) || atErr != nil || lastsErr != nil || at < 0 || lasts < 0 {
		return fmt.Errorf("%q is not KIND@START+LENGTH, such as stall@2s+1.5s, with a kind from %v", text, Troubles)
	}
	return nil
}

// suffers returns the fault of some kind that is under way at a time.
func suffers(faults []Fault, kind Trouble, at time.Duration) (Fault, bool) {
	for _, f := range faults {
		if f.Trouble == kind && at >= f.At && at-f.At < f.For {
			return f, true
		}
	}
	return Fault{}, false
}
