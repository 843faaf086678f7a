package rig

import (
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// halfTick is the rounding of a pulse, in a motor's own degrees.
const halfTick = 0.23

// extremes returns the motor's own angles for the shortest and the longest pulse on a channel, if it has had any.
func extremes(s simrig.Setup, log sim.Log, channel int) (own []float64) {
	const centre, perDegree = 1500, 2000.0 / 180
	for _, pulse := range [2]time.Duration{log.Shortest[channel], log.Longest[channel]} {
		if pulse != 0 {
			own = append(own, (pulse.Seconds()*1e6*(1+s.Spec.ClockError)-centre)/perDegree)
		}
	}
	return own
}

// keptToTravel reports whether all pulses were for angles within the head's settings.
func keptToTravel(s simrig.Setup, log sim.Log) bool {
	low := s.Head.Angles(actuator.Pose{Pan: s.Head.Pan.Min, Tilt: s.Head.Tilt.Min})
	high := s.Head.Angles(actuator.Pose{Pan: s.Head.Pan.Max, Tilt: s.Head.Tilt.Max})
	for channel := range 2 {
		middle, half := actuator.InDegrees(low[channel]+high[channel])/2, math.Abs(actuator.InDegrees(high[channel]-low[channel]))/2
		for _, own := range extremes(s, log, channel) {
			if math.Abs(own-middle) > half+halfTick {
				return false
			}
		}
	}
	return true
}

// keptToLimits reports whether they were within the owner's limits too, by the rig's
// truth and whatever calibration has made of it.
func keptToLimits(s simrig.Setup, log sim.Log) bool {
	if s.Limits == nil {
		return true
	}
	s.Head = simrig.Known(s.Spec, s.World).Head
	s.Head.Pan.Range, s.Head.Pan.Centre, s.Head.Tilt.Range = s.Limits.Pan.Range, s.Limits.Pan.Centre, s.Limits.Tilt.Range
	return keptToTravel(s, log)
}
