package sim

import (
	"time"

	"example.org/saccade/internal/sim/spec"
)

type (
	// Spec is what a rig is truly like.
	Spec = spec.Rig
	// Axis is how one servo is fitted.
	Axis = spec.Axis
)

// DefaultSpec is a Raspberry Pi camera on a kit of micro servos.
var DefaultSpec = spec.Default

func millis(count float64) time.Duration { return time.Duration(count * float64(time.Millisecond)) }
