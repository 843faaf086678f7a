// Package visca drives a PTZ camera by VISCA over IP: UDP packets with Sony's
// eight-byte header. It has run only against the emulator in viscatest.
//
// A camera holds its position by itself, so a process that dies leaves it to
// finish the last move.
package visca

import (
	"errors"
	"fmt"
	"time"

	"example.org/saccade/actuator"
)

const (
	// interval leaves a camera time to answer a move and an inquiry.
	interval = 100 * time.Millisecond
	// callLimit keeps each call within the half second of actuator.Driver, but for the
	// pauses that a camera asks for.
	callLimit = 450 * time.Millisecond
	// tolerance is how near to its goal, in degrees, a camera has arrived.
	tolerance = 0.5
)

// Camera implements actuator.Driver.
type Camera struct {
	link    link
	model   model
	opts    Opts     // fitted to the model
	journey *journey // to the last Set; nil before it and after Release
}

// Close closes the socket. It does not stop the camera.
func (c *Camera) Close() error { return c.link.socket.Close() }

// Traits implements actuator.Driver.
func (c *Camera) Traits() actuator.Traits {
	return actuator.Traits{Reach: c.opts.Reach, Interval: interval}
}

// Set implements actuator.Driver. It returns once the camera has accepted the move.
func (c *Camera) Set(angles actuator.Angles) error {
	return c.call("move", func() error {
		goal := c.opts.position(angles)
		err := c.travel(goal)
		// Cameras refuse a position with the same codes as anything else. If this one
		// takes a position that it is known to reach, the fault was the goal's.
		if (errors.Is(err, errSyntax) || errors.Is(err, errNotPossible)) && c.stay() == nil {
			return fmt.Errorf("%v: %w", c.opts.pose(goal), actuator.ErrOutOfReach)
		}
		return err
	})
}

// Check implements actuator.Driver. A camera that is on its way holds the last Set.
func (c *Camera) Check() error {
	if c.journey == nil {
		return nil
	}
	return c.call("check the position", func() error {
		at, err := c.link.locate()
		if err != nil {
			return err
		}
		if !c.journey.onCourse(at, c.link.ending.kind != accepted, time.Now()) {
			return fmt.Errorf("%w: it is at %v, not %v", errAstray, c.opts.pose(at), c.opts.pose(c.journey.goal))
		}
		return nil
	})
}

func (c *Camera) travel(goal position) error {
	return c.insist(func() error {
		if err := c.link.drive(c.moveTo(goal)); err != nil {
			return err
		}
		// Some cameras accept a move and refuse it straight after. Replies come in
		// order, so any such refusal is in before this answer.
		at, err := c.link.locate()
		switch {
		case err != nil:
			return err
		case c.link.ending.kind == refused && c.link.ending.refusal != errCancelled:
			return c.link.ending.refusal
		}
		c.journey = newJourney(goal, tolerance*c.opts.CountsPerDegree)
		c.journey.onCourse(at, false, time.Now())
		return nil
	})
}

// stay sends the camera to its last goal again, or else to where it is.
func (c *Camera) stay() error {
	if c.journey != nil {
		return c.travel(c.journey.goal)
	}
	at, err := c.link.locate()
	if err != nil {
		return err
	}
	return c.travel(at)
}

// insist repeats a command that the camera is too busy for, after cancelling what it is doing.
func (c *Camera) insist(command func() error) error {
	const tries = 3
	err := command()
	for try := 1; (errors.Is(err, errBufferFull) || errors.Is(err, errNotPossible)) && try < tries; try++ {
		c.link.cancelAll()
		err = command()
	}
	return err
}

func (c *Camera) moveTo(goal position) request {
	codes := c.opts.speeds()
	if c.model.oneSpeed {
		codes[1] = 0
	}
	return moveTo(goal, codes)
}

// call gives one call of the driver its time, and its error a remedy.
func (c *Camera) call(action string, do func() error) error {
	if err := c.link.during(do); err != nil {
		return fmt.Errorf("visca at %v: %s: %w; %s", c.link.socket.camera, action, err, remedy(err))
	}
	return nil
}

var errAstray = errors.New("the camera has not kept to its last move")

func remedy(err error) string {
	switch {
	case errors.Is(err, actuator.ErrOutOfReach):
		return "narrow the travel limits"
	case errors.Is(err, errAstray):
		return "check that nothing else steers it, and that the travel limits are within its own"
	case errors.Is(err, errTurning):
		return "check that nothing else steers it, or switch it off"
	case errors.Is(err, errFiveDigits):
		return "only models with four are supported"
	case errors.Is(err, errSyntax):
		return "check that its manual gives pan and tilt positions of four digits each"
	case isRefusal(err):
		return "check that it is not on standby or starting up, and that nothing else steers it"
	}
	return "check its power, address and port, and that VISCA over IP is switched on"
}
