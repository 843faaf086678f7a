// Package visca drives a PTZ camera by VISCA over IP: UDP packets with Sony's
// eight-byte header. It has run only against the emulator in viscatest.
//
// A camera holds its position by itself, so a process that dies leaves it to
// finish the last move.
package visca

import (
	"errors"
	"fmt"
	"net"
	"time"

	"example.org/saccade/actuator"
)

const (
	// interval leaves a camera time to answer a move and an inquiry.
	interval = 100 * time.Millisecond
	// callLimit keeps each call within the half second of actuator.Driver.
	callLimit = 450 * time.Millisecond
	// tolerance is how near to its goal, in degrees, a camera has arrived.
	tolerance = 0.5
)

// Camera implements actuator.Driver.
type Camera struct {
	link    link
	opts    Opts
	journey *journey // to the last Set; nil before it and after Release
}

// New finds the camera at HOST or HOST:PORT, and does not move it.
func New(address string, opts Opts) (*Camera, error) {
	if err := opts.Check(); err != nil {
		return nil, fmt.Errorf("visca: %w", err)
	}
	parsed, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	remote, err := parsed.Resolve()
	if err != nil {
		return nil, err
	}
	conn, err := net.DialUDP("udp", &net.UDPAddr{Port: int(opts.LocalPort)}, net.UDPAddrFromAddrPort(remote))
	if err != nil {
		return nil, fmt.Errorf("visca: %w; check the network, and that the local port is free", err)
	}
	c := &Camera{link: link{conn: conn}, opts: opts}
	if err := c.call("find the camera", func() error { _, err := c.locate(); return err }); err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the socket. It does not stop the camera.
func (c *Camera) Close() error { return c.link.conn.Close() }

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
		at, err := c.locate()
		if err != nil {
			return err
		}
		if !c.journey.onCourse(at, c.link.ending.kind != accepted, time.Now()) {
			return fmt.Errorf("%w: it is at %v, not %v", errAstray, c.opts.pose(at), c.opts.pose(c.journey.goal))
		}
		return nil
	})
}

// Release implements actuator.Driver: the camera stops where it is. It cancels
// first, since a stop is not known to end an absolute move on every camera.
func (c *Camera) Release() error {
	c.journey = nil
	return c.call("stop", func() error {
		heard := c.link.cancelAll()
		err := c.insist(func() error { return c.link.order(stop(c.opts.speeds())) })
		if err == nil && !heard {
			c.link.cancelAll() // now that packets get through
		}
		return err
	})
}

func (c *Camera) travel(goal position) error {
	return c.insist(func() error {
		if err := c.link.order(moveTo(goal, c.opts.speeds())); err != nil {
			return err
		}
		// Some cameras accept a move and refuse it straight after. Replies come in
		// order, so any such refusal is in before this answer.
		at, err := c.locate()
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
	at, err := c.locate()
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

func (c *Camera) locate() (position, error) {
	r, err := c.link.ask(askPosition, located)
	return r.position, err
}

// call gives one call of the driver its time, and its error a remedy.
func (c *Camera) call(action string, do func() error) error {
	c.link.deadline = time.Now().Add(callLimit)
	if err := do(); err != nil {
		return fmt.Errorf("visca at %v: %s: %w; %s", c.link.conn.RemoteAddr(), action, err, remedy(err))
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
	case errors.Is(err, errSyntax):
		return "check that its manual gives pan and tilt positions of four digits each"
	case errors.As(err, new(refusal)):
		return "check that it is not on standby or starting up, and that nothing else steers it"
	}
	return "check its power, address and port, and that VISCA over IP is switched on"
}
