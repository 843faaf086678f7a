package actuator

import (
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"
)

const (
	// pathLength is four seconds of commands at 60 frames a second, far more
	// than any camera's latency.
	pathLength = 256
	// servoReach is how far from straight ahead an undriven servo may have been
	// left, whatever the travel limits say.
	servoReach = 90 * physic.Degree
)

// knowledge is how well the head's place during a leg is known.
type knowledge uint8

const (
	lost    knowledge = iota // nothing is known to drive the head
	homing                   // the target is known but not the origin
	tracked                  // both are known
)

// leg is the motion that one command causes, until the next takes over.
type leg struct {
	knowledge       knowledge
	from, to        Pose
	starts, arrives time.Time
}

// path is the recent motion of a head, worked out from its commands.
type path struct {
	opts Opts
	legs []leg // oldest first, never empty
}

func newPath(opts Opts) path {
	return path{opts: opts, legs: append(make([]leg, 0, pathLength), leg{knowledge: lost})}
}

// command records that the head was sent to a pose at now.
func (p *path) command(now time.Time, to Pose) Move {
	next := leg{knowledge: homing, from: to, to: to, starts: now.Add(p.opts.Delay)}
	next.arrives = next.starts.Add(p.opts.Speed.timeFor(p.longestWay(to)))
	switch last := p.last(); {
	case last.knowledge == lost:
	case last.knowledge == homing && next.starts.Before(last.arrives):
		// Going straight there is no slower than going by the last target.
		if byLast := last.arrives.Add(p.opts.Speed.timeFor(last.to.distance(to))); byLast.Before(next.arrives) {
			next.arrives = byLast
		}
	default:
		next.knowledge = tracked
		next.from, _ = p.at(next.starts)
		next.arrives = next.starts.Add(p.opts.Speed.timeFor(next.from.distance(to)))
	}
	p.add(next)
	return p.move(next)
}

// lose records that from now on the commands no longer say where the head is.
func (p *path) lose(now time.Time) {
	guess := p.last().to
	p.add(leg{knowledge: lost, from: guess, to: guess, starts: now})
}

// commanded returns the move that the driver is known to be holding, if any.
func (p *path) commanded() (Move, bool) {
	last := p.last()
	return p.move(last), last.knowledge != lost
}

func (p *path) at(t time.Time) (pose Pose, still bool) {
	for _, l := range slices.Backward(p.legs) {
		if t.Before(l.starts) {
			continue
		}
		if l.knowledge == lost {
			return l.to, false
		}
		if t.Before(l.arrives) {
			return l.from.towards(l.to, p.opts.Speed.angleIn(t.Sub(l.starts))), false
		}
		return l.to, !t.Before(p.move(l).Settles)
	}
	return p.legs[0].from, false
}

// longestWay returns the distance to a pose from the worst place to start.
func (p *path) longestWay(to Pose) physic.Angle {
	lowest := Pose{Pan: min(-servoReach, p.opts.Pan.Min), Tilt: min(-servoReach, p.opts.Tilt.Min)}
	highest := Pose{Pan: max(servoReach, p.opts.Pan.Max), Tilt: max(servoReach, p.opts.Tilt.Max)}
	return max(lowest.distance(to), highest.distance(to))
}

func (p *path) move(l leg) Move { return Move{To: l.to, Settles: l.arrives.Add(p.opts.Settle)} }

func (p *path) last() leg { return p.legs[len(p.legs)-1] }

func (p *path) add(l leg) {
	if len(p.legs) == pathLength {
		p.legs = slices.Delete(p.legs, 0, 1)
	}
	p.legs = append(p.legs, l)
}
