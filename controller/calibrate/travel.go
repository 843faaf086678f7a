package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"example.org/saccade/actuator"
)

// Limits are an owner's limits of travel, which calibration keeps to.
type Limits struct {
	// Each axis has them as its Range, and both need one. The other fields say how it is
	// thought to be mounted, and may be left zero unless Measured is set.
	Pan, Tilt actuator.Axis
	// Measured says that the mounting is from an earlier calibration, and so can be trusted.
	Measured bool
	// Upright says that the picture's orientation has been seen to. Otherwise left may be
	// right and up down, so the nearer limit holds on both sides.
	Upright bool
	// KeepAhead keeps pan's straight ahead where it is, as its limits count from there.
	KeepAhead bool
}

// span is a range of a motor's own angles.
type span struct{ low, high float64 }

var unbounded = [2]span{{math.Inf(-1), math.Inf(1)}, {math.Inf(-1), math.Inf(1)}}

func (s span) clamp(angle float64) float64 { return min(max(angle, s.low), s.high) }

// spanOf returns the motor's angles for an axis's range.
func spanOf(a actuator.Axis) span {
	x, y := actuator.InDegrees(a.Motor(a.Min)), actuator.InDegrees(a.Motor(a.Max))
	return span{min(x, y), max(x, y)}
}

// symmetric returns the part of a range that is also in its mirror image.
func symmetric(r actuator.Range) actuator.Range {
	nearer := max(min(-r.Min, r.Max), 0)
	return actuator.Range{Min: -nearer, Max: nearer}
}

// safeSpan returns the angles that either motor may have, before it is known which is which.
func (l *Limits) safeSpan() span {
	const mostGain = 1.5 // that of a servo that turns 270°
	safe := unbounded[0]
	if l == nil {
		return safe
	}
	for _, a := range [2]actuator.Axis{l.Pan, l.Tilt} {
		if !l.Measured {
			a.Range, a.Gain = symmetric(a.Range), max(a.Gain, mostGain)
		}
		own := spanOf(a)
		safe = span{max(safe.low, own.low), min(safe.high, own.high)}
	}
	return safe
}

// StartWithin returns the start that is nearest to a kit's usual one, and has most room
// within both the limits and the angles at which that kit's motors are free.
func (l *Limits) StartWithin(usual, low, high float64) float64 {
	const ample = 10
	safe := l.safeSpan()
	low, high = max(low, safe.low), min(high, safe.high)
	if low > high {
		return usual // which is refused
	}
	room := min(ample, (high-low)/2)
	return span{low + room, high - room}.clamp(usual)
}

// room returns how far either motor may go from a start.
func (l *Limits) room(start float64) (float64, error) {
	const least = 5
	safe := l.safeSpan()
	room := min(start-safe.low, safe.high-start)
	if room < least {
		return 0, fmt.Errorf("your limits leave too little room: until it is known which motor is which and how far it turns, they allow both "+
			"only from %.0f° to %.0f° of their own, and each must turn %d° either way from %g°; name the kit with --preset, "+
			"change calibration.start_deg, or unhook what is in the way and widen min_deg and max_deg while you calibrate", safe.low, safe.high, least, start)
	}
	return room, nil
}

// spans returns the limits as each motor's angles, once the geometry is known.
func (l *Limits) spans(g *geometry) [2]span {
	const doubt = 1.03 // of the gain, from so few steps
	spans := unbounded
	if l == nil {
		return spans
	}
	for motor := range spans {
		a := l.Pan
		if motor != g.pan {
			a.Range, a.Centre = l.Tilt.Range, actuator.Angle(g.level)
		}
		if !l.Upright {
			a.Range = symmetric(a.Range)
		}
		a.Reversed, a.Gain = g.sign[motor] < 0, doubt*g.gain[motor]
		spans[motor] = spanOf(a)
	}
	return spans
}

// Reason says why travel ends where it does.
type Reason string

// The reasons.
const (
	AtStop   Reason = "an end stop"
	AtReach  Reason = "the motor's range"
	AtBlank  Reason = "a view with too little detail"
	AtZenith Reason = "the vertical"
	AtLimit  Reason = "your limit"
)

// end is one end of a motor's travel.
type end struct {
	limit float64 // in the motor's own degrees
	Reason
}

// furthest returns how far a motor may be stepped in one direction.
func (c *calibrator) furthest(g *geometry, motor int, sign float64) end {
	const (
		spare    = 0.2 // own degrees short of the motor's range, for rounding
		steepest = 80
	)
	reach := c.Driver.Traits().Reach[motor]
	far := math.Inf(int(sign))
	ends := []end{
		{span{actuator.InDegrees(reach.Min) + spare, actuator.InDegrees(reach.Max) - spare}.clamp(far), AtReach},
		{c.bounds[motor].clamp(far), AtLimit},
	}
	if motor != g.pan {
		ends = append(ends, end{g.level + sign*steepest/g.gain[motor], AtZenith})
	}
	return slices.MinFunc(ends, func(a, b end) int { return cmp.Compare(sign*a.limit, sign*b.limit) })
}

// findEnd steps a motor on from the edge of walkSquare's square until the picture stops
// moving, and then backs off. It returns the steps that were whole.
func (c *calibrator) findEnd(ctx context.Context, g *geometry, motor int, sign float64) (_ end, whole []step, err error) {
	const (
		margin  = 3    // true degrees short of a stop
		short   = 0.65 // of a step, which then has met a stop
		touched = 0.6  // true degrees lost from a step, which rounding does not explain
	)
	stride, furthest := c.stepSize(), c.furthest(g, motor, sign)
	if err := c.goTo(ctx, c.at.with(motor, c.Start+sign*2*stride)); err != nil {
		return end{}, nil, err
	}
	for lost, again := 0.0, false; ; {
		from := c.at[motor]
		way := sign * (furthest.limit - from)
		if way < stride/2 {
			if lost > touched {
				return end{from - sign*(lost+margin)/g.gain[motor], AtStop}, whole, c.goTo(ctx, c.at.with(motor, from-sign*stride))
			}
			return end{from - sign*2*touched/g.gain[motor], furthest.Reason}, whole, nil
		}
		if way > stride && way < 1.5*stride { // so that the last step is long enough to measure
			way /= 2
		}
		s, err := c.stepBy(ctx, motor, sign*min(way, stride))
		if err != nil {
			return end{}, nil, err
		}
		due := g.gain[motor] * math.Abs(s.by)
		if s.reverses {
			due -= g.backlash[motor]
		}
		s.before = nil
		if s.pairs != nil {
			s.turned = g.turnOf(s)
		}
		var found end
		switch {
		case s.turned > due/short: // it has caught up after a fault, which says nothing of its gears
			lost, again = 0, false
			continue
		case s.turned >= short*due:
			whole, lost, again = append(whole, s), max(due-s.turned, 0), false
			continue
		case !again:
			again = true
			if err := c.ruleOutFault(ctx, motor, from, sign*stride); err != nil {
				return end{}, nil, err
			}
			continue
		case s.pairs == nil: // it may have met a stop unseen
			found = end{from - sign*(margin+stride/2), AtBlank}
		default: // the step before may have touched it too
			found, whole = end{c.at[motor] - sign*(due-s.turned+lost+margin)/g.gain[motor], AtStop}, whole[:max(len(whole)-1, 0)]
		}
		return found, whole, c.goTo(ctx, c.at.with(motor, found.limit))
	}
}

// ruleOutFault follows a step that has failed, as one does at an end of travel, but
// also with the light off, the power gone or the frames late. It goes back over known
// ground, where the picture must move and be clear, and returns to try the step again.
func (c *calibrator) ruleOutFault(ctx context.Context, motor int, from, stride float64) error {
	failed := c.view
	err := c.goTo(ctx, c.at.with(motor, from-2*stride))
	if err == nil && c.view.check() != nil {
		if err = c.goTo(ctx, c.at.with(motor, c.Start-stride)); err == nil {
			err = c.view.check()
		}
	}
	if err == nil && c.view.same(failed) {
		err = errStopped
	}
	if err != nil {
		return err
	}
	return c.goTo(ctx, c.at.with(motor, from))
}

// panCentre returns the pan motor's own angle for straight ahead: halfway between two
// stops, which a horn that is off centre does not move, or else its own middle.
func (c *calibrator) panCentre(ends [2]end) float64 {
	switch {
	case c.Limits != nil && c.Limits.KeepAhead:
		return actuator.InDegrees(c.Limits.Pan.Centre)
	case ends[0].Reason == AtStop && ends[1].Reason == AtStop:
		return (ends[0].limit + ends[1].limit) / 2
	}
	return min(max(0, ends[0].limit), ends[1].limit)
}
