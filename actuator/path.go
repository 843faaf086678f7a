package actuator

import (
	"math"
	"slices"
	"sort"
	"time"
)

const (
	maxLatency = 3 * time.Second
	// pathLength is five seconds of setpoints at the shortest interval.
	pathLength = 512
	// jitter is how far a motion may be from its estimated time: a servo hears of
	// it with its next pulse, and a frame takes a while to expose.
	jitter = 15 * time.Millisecond
)

// State is what the head was doing at some time.
type State uint8

const (
	// Unknown is a head that may have been anywhere, as on its first move.
	Unknown State = iota
	// Moving includes the time that it shakes after a move.
	Moving
	// Waiting is at rest, with a later move already commanded.
	Waiting
	// Arrived is at rest, where it was last sent.
	Arrived
	// Limp is released. It may have sagged from the pose.
	Limp
)

// Bearing is the estimate of a head at some time.
type Bearing struct {
	State    State
	Pose     Pose
	Velocity [2]Speed // of pan and tilt
}

// AtRest reports whether a frame of that time is sharp.
func (b Bearing) AtRest() bool { return b.State >= Waiting }

// joint is one axis during a leg, in degrees: where its motor and the head were
// at the start, and the motor's setpoint.
type joint struct{ motor, head, setpoint float64 }

// leg is the motion that one setpoint causes, until the next takes over.
type leg struct {
	joints        [2]joint
	starts, stops time.Time
	doubted       time.Time // until when the head may be elsewhere
	limp          bool
}

// path is the recent motion of a head, worked out from its setpoints.
type path struct {
	opts Opts
	legs []leg // oldest first
}

// add records that the motors were sent to some angles at now, from up to doubt
// degrees away from where they were thought to be.
func (p *path) add(now time.Time, setpoints [2]float64, doubt float64) {
	next, way := leg{starts: now.Add(p.opts.Latency)}, 0.0
	for i, a := range [2]Axis{p.opts.Pan, p.opts.Tilt} {
		next.joints[i] = joint{setpoints[i], setpoints[i], setpoints[i]}
		if len(p.legs) > 0 {
			next.joints[i], next.doubted = p.last().advance(i, a, next.starts), p.last().doubted
			next.joints[i].setpoint = setpoints[i]
		}
		way = max(way, (math.Abs(setpoints[i]-next.joints[i].motor)+doubt)/float64(a.Speed))
	}
	if next.stops = next.starts.Add(time.Duration(way * float64(time.Second))); doubt > 0 {
		next.doubted = next.stops.Add(p.opts.Settle)
	}
	if len(p.legs) == 2*pathLength {
		p.legs = slices.Delete(p.legs, 0, pathLength)
	}
	p.legs = append(p.legs, next)
}

// release records that the motors were let go at now.
func (p *path) release(now time.Time) {
	if len(p.legs) > 0 {
		p.add(now, [2]float64{p.last().joints[0].setpoint, p.last().joints[1].setpoint}, 0)
		p.last().limp = true
	}
}

func (l *leg) advance(axis int, a Axis, t time.Time) joint {
	j, reach, play := l.joints[axis], float64(a.Speed)*max(t.Sub(l.starts).Seconds(), 0), InDegrees(a.Backlash)/2
	j.motor = clamp(j.setpoint, j.motor-reach, j.motor+reach)
	j.head = clamp(j.head, j.motor-play, j.motor+play)
	return j
}

// index returns that of the leg under way at t, or -1.
func (p *path) index(t time.Time) int {
	return sort.Search(len(p.legs), func(i int) bool { return p.legs[i].starts.After(t) }) - 1
}

func (p *path) angles(t time.Time) [2]float64 {
	l := &p.legs[max(p.index(t), 0)]
	return [2]float64{l.advance(0, p.opts.Pan, t).head, l.advance(1, p.opts.Tilt, t).head}
}

// at estimates the head at t. With more to come, it has not arrived.
func (p *path) at(t time.Time, moreToCome bool) Bearing {
	if len(p.legs) == 0 {
		return Bearing{}
	}
	now, before, after := p.angles(t), p.angles(t.Add(-jitter)), p.angles(t.Add(jitter))
	b := Bearing{Pose: Pose{Angle(now[0]), Angle(now[1])}}
	for i := range b.Velocity {
		b.Velocity[i] = Speed((after[i] - before[i]) / (2 * jitter).Seconds())
	}
	switch i := p.index(t.Add(jitter)); {
	case i < 0 || t.Before(p.legs[i].doubted):
		b.State = Unknown
	case p.legs[i].limp:
		b.State = Limp
	case t.Before(p.legs[i].stops.Add(p.opts.Settle)):
		b.State = Moving
	case i < len(p.legs)-1 || moreToCome:
		b.State = Waiting
	default:
		b.State = Arrived
	}
	return b
}

func (p *path) last() *leg { return &p.legs[len(p.legs)-1] }
