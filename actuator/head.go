package actuator

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrHalted is what Aim returns after Halt.
var ErrHalted = errors.New("actuator: the head is halted")

// Driver is the hardware of a head. A Head makes one call at a time.
type Driver interface {
	// Set sends both axes towards the pose, without waiting for them.
	Set(Pose) error
	// Release ends the pulses, whether or not Set was ever called.
	Release() error
}

// Move is a move that has been commanded.
type Move struct {
	To      Pose      // as commanded after limits
	Settles time.Time // estimated; frames captured before this may be blurred
}

// Head is a pan-tilt head. It is safe for concurrent use.
type Head struct {
	driver Driver
	opts   Opts

	mu       sync.Mutex
	path     path
	halted   bool
	released bool
}

// New returns a head on driver. It does not drive the servos until the first
// Aim.
func New(driver Driver, opts Opts) (*Head, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Head{driver: driver, opts: opts, path: newPath(opts)}, nil
}

// Aim starts a move to the pose nearest to want within the travel limits. It
// does not wait. If that pose is already commanded it writes nothing and
// returns the earlier move.
//
// The first move, and the one after an error, start from an unknown pose, so
// their Settles allows for the longest way that a servo can have to go.
func (h *Head) Aim(want Pose) (Move, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.halted {
		return Move{}, ErrHalted
	}
	to := h.opts.Clamp(want)
	if move, ok := h.path.commanded(); ok && move.To == to {
		return move, nil
	}
	if err := h.driver.Set(to); err != nil {
		// Neither, one or both of the axes may have got the command.
		h.path.lose(h.opts.Now())
		return Move{}, fmt.Errorf("actuator: aim at %v: %w", to, err)
	}
	return h.path.command(h.opts.Now(), to), nil
}

// PoseAt estimates where the head pointed at t, usually a frame's capture time,
// and whether it was at rest there.
//
// Where the pose is unknown, still is false and pose is only a guess: until the
// first move settles, after a failed Aim, after Halt, and before the last 256
// commands.
func (h *Head) PoseAt(t time.Time) (pose Pose, still bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.path.at(t)
}

// Halt ends the pulses, and Aim then returns ErrHalted. It is safe to repeat,
// from any goroutine; after a failure a repeat tries again.
func (h *Head) Halt() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.released {
		return nil
	}
	h.halted = true
	err := h.driver.Release()
	h.path.lose(h.opts.Now())
	if err != nil {
		return fmt.Errorf("actuator: halt: %w", err)
	}
	h.released = true
	return nil
}
