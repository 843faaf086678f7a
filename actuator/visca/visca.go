// Package visca drives a PTZ camera by VISCA over IP: UDP packets with Sony's
// eight-byte header. It has run only against the emulator in viscatest.
//
// A camera holds its position by itself, so a process that dies leaves it to
// finish the last move.
package visca

import (
	"errors"
	"fmt"
	"math"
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

// stallAfter is how long a camera may come no nearer, as it does while it turns round.
const stallAfter = 600 * time.Millisecond

// journey follows a camera to its goal, to tell a slow move from one that will never end.
type journey struct {
	goal               position
	tolerance, nearest float64 // counts
	progressed         time.Time
}

func newJourney(goal position, tolerance float64) *journey {
	return &journey{goal: goal, tolerance: tolerance, nearest: math.Inf(1)}
}

// onCourse notes where the camera is, and reports whether that is at the goal or
// on the way there. ended means that the camera has finished with the command.
func (j *journey) onCourse(at position, ended bool, now time.Time) bool {
	distance := math.Hypot(float64(at[0])-float64(j.goal[0]), float64(at[1])-float64(j.goal[1]))
	if distance < j.nearest {
		j.nearest, j.progressed = distance, now
	}
	return distance <= j.tolerance || (!ended && now.Sub(j.progressed) < stallAfter)
}

var errTurning = errors.New("the camera is still turning")

// Release implements actuator.Driver: the camera stops where it is. It succeeds only
// once the camera is seen to stand still. With one that answers and does not stop,
// that can take two seconds.
func (c *Camera) Release() error {
	c.journey = nil
	return c.call("stop", func() error {
		// Cameras differ in which of the two ends a move, so each is sent whatever comes of the other.
		c.link.allow(3 * resendAfter)
		unheard := c.link.drive(stop(c.opts.speeds()))
		c.link.allow(callLimit)
		if !c.link.cancelAll() && unheard != nil && !isRefusal(unheard) {
			return unheard
		}
		at, err := c.awaitRest()
		if !errors.Is(err, errTurning) {
			return err
		}
		// What is left is to replace its move with one to where it is.
		if err := c.insist(func() error { return c.link.drive(c.moveTo(at)) }); err != nil {
			return errTurning
		}
		_, err = c.awaitRest()
		return err
	})
}

// awaitRest gives the camera time to brake, and returns where it was last seen.
func (c *Camera) awaitRest() (position, error) {
	const looks, apart = 4, 120 * time.Millisecond // in which the slowest speed moves more than a count
	c.link.allow(callLimit)
	before, err := c.link.locate()
	for look := 0; err == nil && look < looks; look++ {
		c.link.wait(time.Now().Add(apart))
		c.link.allow(callLimit)
		var at position
		if at, err = c.link.locate(); at == before {
			return at, err
		}
		before = at
	}
	if err == nil {
		err = errTurning
	}
	return before, err
}
