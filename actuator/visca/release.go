package visca

import (
	"errors"
	"time"
)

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
