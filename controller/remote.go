package controller

import (
	"errors"
	"fmt"
	"image"
	"sync"

	"example.org/saccade/actuator"
)

// The reasons for which a Remote refuses a sound command.
var (
	ErrOnHold  = errors.New("resume it first")
	ErrBacklog = errors.New("too many commands are waiting for the next frame")
	ErrEnded   = errors.New("the loop has ended")
)

var errNoPicture = errors.New("there is no picture to look at yet")

// backlog is how many commands may wait for a frame.
const backlog = 64

// Remote sends commands to the one Loop that has it, from any goroutine. They apply
// in order before the next frame, or the next report of a stalled camera.
type Remote struct {
	// stopping is held across a stop, which may wait for the head, so that no Resume
	// overtakes it. It is taken before mu, which is never held for long.
	stopping sync.Mutex

	mu       sync.Mutex
	commands []Command
	ended    bool
	head     Head        // once the loop runs, if it has one
	size     image.Point // of the last frame
	barred   bool        // no move may reach the head

	// As they will be once all commands are carried out.
	hold   State
	seeker *Seeker
}

// NewRemote returns a remote for a loop that starts with the given seeker.
func NewRemote(s *Seeker) *Remote { return &Remote{seeker: s} }

// Send queues a command, or says why not. Look and Home are refused with ErrOnHold
// during a pause or a stop, and Unpause during a stop. StopRig is never refused by a
// loop that has not ended, and releases the servos before Send returns, whatever the
// loop is waiting for. Its error is then that of the release; the stop holds anyway.
func (r *Remote) Send(c Command) error {
	if c.Kind == StopRig || c.Kind == Resume {
		r.stopping.Lock()
		defer r.stopping.Unlock()
	}
	head, err := r.queue(c)
	if err != nil || c.Kind != StopRig || head == nil {
		return err
	}
	return head.Rest()
}

func (r *Remote) queue(c Command) (Head, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.check(c); err != nil {
		return nil, err
	}
	if c.Kind != StopRig || r.hold != Stopped {
		r.commands, r.hold = append(r.commands, c), c.after(r.hold)
	}
	r.barred = r.barred || c.Kind == StopRig
	return r.head, nil
}

func (r *Remote) check(c Command) error {
	switch err := c.Check(); {
	case err != nil:
		return err
	case r.ended:
		return ErrEnded
	case len(r.commands) >= backlog && c.Kind != StopRig:
		return ErrBacklog
	case (c.Kind == Look || c.Kind == Home) && r.hold != running, c.Kind == Unpause && r.hold == Stopped:
		return fmt.Errorf("the rig is %s; %w", r.hold, ErrOnHold)
	case c.Kind == Look && r.size == image.Point{}:
		return errNoPicture
	case c.Kind == Look && (c.X > float64(r.size.X) || c.Y > float64(r.size.Y)):
		return fmt.Errorf("(%v, %v) is outside the picture of %dx%d", c.X, c.Y, r.size.X, r.size.Y)
	case c.Kind == Find:
		_, err := r.seeker.searchFor(c.Label)
		return err
	}
	return nil
}

// Use makes the loop go on with another seeker, as for another pack. The seeker is
// the loop's from now on, and the old one is free once a Step has had the command.
func (r *Remote) Use(s *Seeker) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.check(Command{Kind: Resume}); err != nil {
		return err
	}
	r.commands, r.seeker = append(r.commands, Command{Kind: Use, Seeker: s}), s
	return nil
}

// Hold returns Paused or Stopped if the commands so far leave the loop so, else "".
func (r *Remote) Hold() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.hold
}

// locked runs do under the lock. A nil Remote, which is no remote, does nothing.
func (r *Remote) locked(do func()) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		do()
	}
}

func (r *Remote) take() (commands []Command) {
	r.locked(func() { commands, r.commands, r.barred = r.commands, nil, r.hold == Stopped })
	return commands
}

// pursue moves the head, unless a stop has overtaken the frame that asked for it.
func (r *Remote) pursue(h Head, c actuator.Course) (err error) {
	if r == nil {
		return h.Pursue(c)
	}
	r.locked(func() {
		if !r.barred {
			err = h.Pursue(c)
		}
	})
	return err
}
