package actuator

import (
	"errors"
	"fmt"
	"time"
)

// Motors says whether a head's motors are driven.
type Motors int

// The states of the motors.
const (
	// Untouched motors have been neither driven nor released by this head. A process
	// that was killed may have left them driven.
	Untouched Motors = iota
	Driven
	// Releasing lasts for the first try at a release.
	Releasing
	Released
	// Unreleased motors may still be driven. The head keeps trying, until Halt.
	Unreleased
)

// firstTry is for how long, in real time, the caller of a release waits for it.
const firstTry = time.Second

// Motors returns their state. It does not wait for the device.
func (h *Head) Motors() Motors {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.motors
}

// Rest releases the motors until the next move. If that fails, the head keeps trying.
func (h *Head) Rest() error {
	defer h.lock()()
	switch {
	case h.broken != nil || h.motors == Released:
		return h.broken
	case h.motors == Unreleased:
		return h.release(0)
	}
	return h.release(firstTry)
}

// Halt releases the motors for good. It is safe to repeat, from any goroutine;
// after a failure a repeat tries again.
func (h *Head) Halt() error {
	defer h.lock()()
	if errors.Is(h.broken, ErrHalted) && h.motors == Released {
		return nil
	}
	h.broken = ErrHalted
	return h.release(firstTry)
}

// release tries at least once, and for up to some time.
func (h *Head) release(tryFor time.Duration) error {
	const pause = 2 * time.Millisecond
	if h.motors != Unreleased {
		h.motors = Releasing
		h.path.release(h.opts.Clock.Now())
	}
	h.moving, h.failing = false, time.Time{}
	h.timers++
	h.lose()
	err := h.call(func() error {
		start, err := time.Now(), h.driver.Release()
		for ; err != nil && time.Since(start) < tryFor; err = h.driver.Release() {
			time.Sleep(pause)
		}
		return err
	})
	switch {
	case h.moving: // a move has been asked for meanwhile, and will drive them again
	case err == nil:
		h.motors = Released
	default:
		h.motors = Unreleased
		if !errors.Is(h.broken, ErrHalted) {
			h.schedule(h.interval)
		}
	}
	if err != nil {
		return fmt.Errorf("actuator: %w", err)
	}
	return nil
}
