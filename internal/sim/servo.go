package sim

import (
	"math"
	"time"
)

const (
	// step is that of the mechanics.
	step = time.Millisecond

	servoCentre    = 1500 * time.Microsecond
	servoPerDegree = 2000 * time.Microsecond / 180
	sagSpeed       = 20 // degrees a second
)

// servo is one axis of the gimbal: a motor, gears with play, and two end stops.
// Angles are the head's, in degrees.
type servo struct {
	Axis
	spec *Spec
	sags float64 // how far it drops when it is limp

	heard   []order // on their way through the servo's electronics, the oldest first
	pulse   time.Duration
	running bool

	motor, head float64
	held        float64 // where the head was when it was last driven
}

type order struct {
	at    time.Duration
	pulse time.Duration // 0 for none
}

// goal returns where a pulse sends the motor.
func (s *servo) goal(pulse time.Duration) float64 {
	turn := s.Gain * float64(pulse-servoCentre) / float64(servoPerDegree)
	if s.Reversed {
		turn = -turn
	}
	return s.Horn + turn
}

// advance moves the servo on by a step, and reports whether it pushes against a stop.
func (s *servo) advance(now time.Duration, powered, jammed bool) (stalled bool) {
	for len(s.heard) > 0 && s.heard[0].at <= now {
		s.pulse, s.heard = s.heard[0].pulse, s.heard[1:]
	}
	driven, play := powered && s.pulse != 0, s.spec.Backlash/2
	switch {
	case jammed:
	case driven:
		// It wakes only for an error beyond its dead band, and then runs until there is none.
		gap, reach := s.goal(s.pulse)-s.motor, s.spec.Speed*step.Seconds()
		if s.running = s.running || math.Abs(gap) > s.spec.DeadBand; s.running {
			s.motor, s.running = s.motor+clamp(gap, -reach, reach), math.Abs(gap) > reach
		}
	case s.head > s.held-s.sags:
		s.motor -= sagSpeed * step.Seconds()
	}
	free := s.motor
	s.motor = clamp(s.motor, s.MinStop-play, s.MaxStop+play)
	if s.head = clamp(s.head, s.motor-play, s.motor+play); driven {
		s.held = s.head
	}
	return driven && free != s.motor
}

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }
