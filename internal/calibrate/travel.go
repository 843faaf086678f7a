package calibrate

import (
	"context"
	"math"

	"example.org/saccade/actuator"
)

// Reason says why travel ends where it does.
type Reason string

// The reasons.
const (
	AtStop   Reason = "an end stop"
	AtReach  Reason = "the motor's range"
	AtBlank  Reason = "a view with too little detail"
	AtZenith Reason = "the vertical"
)

// end is one end of a motor's travel.
type end struct {
	limit float64 // in the motor's own degrees
	Reason
}

// widen steps a motor on from the edge of the survey until the picture stops
// moving, and then backs off. It returns the steps that were whole.
func (b *bench) widen(ctx context.Context, g *geometry, motor int, sign float64) (_ end, whole []step, err error) {
	const (
		margin   = 3    // true degrees short of a stop
		spare    = 0.2  // own degrees short of the motor's range, for rounding
		short    = 0.65 // of a step, which then has met a stop
		touched  = 0.6  // true degrees lost from a step, which rounding does not explain
		steepest = 80
	)
	stride, reach := b.stride(), b.Driver.Traits().Reach[motor]
	low, high, why := actuator.InDegrees(reach.Min)+spare, actuator.InDegrees(reach.Max)-spare, AtReach
	furthest := map[bool]float64{false: low, true: high}[sign > 0]
	if vertical := g.level + sign*steepest/g.gain[motor]; motor != g.pan && sign*vertical < sign*furthest {
		furthest, why = vertical, AtZenith
	}
	if err := b.goTo(ctx, b.at.with(motor, b.Start+sign*2*stride)); err != nil {
		return end{}, nil, err
	}
	for lost := 0.0; ; {
		from := b.at[motor]
		way := sign * (furthest - from)
		if way < stride/2 {
			if lost > touched {
				return end{from - sign*(lost+margin)/g.gain[motor], AtStop}, whole, b.goTo(ctx, b.at.with(motor, from-sign*stride))
			}
			return end{from - sign*2*touched/g.gain[motor], why}, whole, nil
		}
		s, err := b.stepBy(ctx, motor, sign*min(way, stride))
		if err != nil {
			return end{}, nil, err
		}
		if s.pairs == nil { // it may have met a stop unseen
			found := end{from - sign*(margin+stride/2), AtBlank}
			return found, whole, b.goTo(ctx, b.at.with(motor, found.limit))
		}
		due, turned := g.gain[motor]*math.Abs(s.by), g.turnOf(s)
		if s.reverses {
			due -= g.backlash[motor]
		}
		if turned < short*due { // unless its frames were only late
			if _, err := b.settle(ctx, b.Clock.Now(), b.lag); err != nil {
				return end{}, nil, err
			}
			if _, later := shiftOf(s.before.match(b.view, b.perDegree[motor].times(s.by/2))); later != nil {
				s.pairs = later
				turned = g.turnOf(s)
			}
		}
		if s.before, s.turned = nil, turned; turned < short*due {
			// The step before may have touched it too.
			found := end{b.at[motor] - sign*(due-turned+lost+margin)/g.gain[motor], AtStop}
			return found, whole[:max(len(whole)-1, 0)], b.goTo(ctx, b.at.with(motor, found.limit))
		}
		whole, lost = append(whole, s), max(due-turned, 0)
	}
}

// ahead returns the pan motor's own angle for straight ahead: halfway between two
// stops, which a horn that is off centre does not move, or else its own middle.
func ahead(ends [2]end) float64 {
	if ends[0].Reason == AtStop && ends[1].Reason == AtStop {
		return (ends[0].limit + ends[1].limit) / 2
	}
	return min(max(0, ends[0].limit), ends[1].limit)
}
