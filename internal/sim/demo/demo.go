// Package demo runs the loop on the paper's displays, one fixation at a time and
// slowly enough to be watched.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim/display"
)

// How long a fixation and an answer stay in view. A scan makes dozens of fixations.
const (
	fixationDwell = 1500 * time.Millisecond
	scanDwell     = 300 * time.Millisecond
	answerDwell   = 3 * time.Second
)

var errStopped = fmt.Errorf("the search is stopped; %w", controller.ErrOnHold)

// cue is what the next frame is for. A later one outranks an earlier.
type cue int

const (
	none   cue = iota
	onward     // the next fixation, or after an answer the next display
	again      // a new search of the same display
	fresh      // a new display
)

// Demo is the loop's camera, and stands in for its remote: a pause holds the frames
// back, so that the search can go on from where it was.
type Demo struct {
	remote *controller.Remote
	trials func(index int, c display.Condition) display.Trial
	cued   chan struct{}

	mu        sync.Mutex
	condition display.Condition
	hold      controller.State
	cue       cue

	// The loop's own.
	loop     *controller.Loop
	limit    int
	index    int
	trial    display.Trial
	seq      uint64
	answered bool
}

// New returns a demo for the loop that has remote. Its displays start in a condition.
func New(remote *controller.Remote, trials func(int, display.Condition) display.Trial, c display.Condition) *Demo {
	return &Demo{remote: remote, trials: trials, condition: c, cue: fresh, cued: make(chan struct{}, 1)}
}

// Loop returns a loop over so many displays, or without end if that is 0.
func (d *Demo) Loop(seeker *controller.Seeker, displays int) *controller.Loop {
	answered := controller.On(func(*controller.Result) error {
		d.answered = true
		return nil
	})
	d.limit = displays
	d.loop = &controller.Loop{Seeker: seeker, Source: d, Remote: d.remote, Pace: func(int) bool { return false }, Observers: []controller.Observer{answered}}
	return d.loop
}

// Next implements camera.Source.
func (d *Demo) Next(ctx context.Context) (camera.Frame, error) {
	next, err := d.await(ctx)
	if err != nil {
		return camera.Frame{}, err
	}
	if next == fresh || next == onward && d.answered {
		if d.index == d.limit && d.limit > 0 {
			return camera.Frame{}, io.EOF
		}
		d.trial, next = d.trials(d.index, d.Condition()), again
		d.index++
	}
	if next == again {
		d.answered = false
		d.loop.Forget()
	}
	frame := camera.FromGray(d.trial.Picture)
	frame.Seq = d.seq
	d.seq++
	return frame, nil
}

func (d *Demo) await(ctx context.Context) (cue, error) {
	for due := false; ; {
		d.mu.Lock()
		next := d.cue
		if d.cue = none; due && d.hold == "" {
			next = max(next, onward)
		}
		d.mu.Unlock()
		if next != none {
			return next, nil
		}
		select {
		case <-ctx.Done():
			return none, ctx.Err()
		case <-d.cued:
		case <-time.After(d.dwell()):
			due = true
		}
	}
}

func (d *Demo) dwell() time.Duration {
	switch {
	case d.answered:
		return answerDwell
	case d.loop.Seeker.Opts().AnySize():
		return scanDwell
	}
	return fixationDwell
}

// Digits returns those of the present display. It is for the loop's goroutine.
func (d *Demo) Digits() []display.Target { return d.trial.Targets }

// Close implements camera.Source.
func (d *Demo) Close() error { return nil }

// prompt runs do under the lock, and then cues a frame. It is refused during a stop.
func (d *Demo) prompt(next cue, do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hold == controller.Stopped {
		return errStopped
	}
	if err := do(); err != nil {
		return err
	}
	d.signal(next)
	return nil
}

func (d *Demo) signal(next cue) {
	d.cue = max(d.cue, next)
	select {
	case d.cued <- struct{}{}:
	default:
	}
}

// Send takes a command. Look, Home and Find search the same display anew.
func (d *Demo) Send(c controller.Command) error {
	if c.Kind == controller.Look || c.Kind == controller.Home || c.Kind == controller.Find {
		return d.prompt(again, func() error { return d.remote.Send(c) })
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case c.Kind == controller.StopRig:
		d.hold = controller.Stopped
	case c.Kind == controller.Pause:
		d.hold = cmp.Or(d.hold, controller.Paused)
	case c.Kind == controller.Unpause && d.hold == controller.Stopped:
		return errStopped
	default:
		d.hold = ""
	}
	d.signal(none)
	return nil
}

// Use changes the loop's seeker, and searches the same display anew with it.
func (d *Demo) Use(s *controller.Seeker) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hold != controller.Stopped {
		defer d.signal(again)
	}
	return d.remote.Use(s)
}

// Hold returns Paused, Stopped or "".
func (d *Demo) Hold() controller.State {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.hold
}

// Step pauses, and makes one more fixation.
func (d *Demo) Step() error {
	return d.prompt(onward, func() error {
		d.hold = controller.Paused
		return nil
	})
}

// Show goes on to a new display. A contrast or an eccentricity that is nil stays as it is.
func (d *Demo) Show(contrast, eccentricity *float64) error {
	return d.prompt(fresh, func() error {
		switch {
		case contrast != nil && !(*contrast >= 0 && *contrast <= 1):
			return fmt.Errorf("contrast %v is not from 0 to 1", *contrast)
		case eccentricity != nil && *eccentricity != display.Varied && !(*eccentricity >= 0 && *eccentricity <= display.MaxEccentricity):
			return fmt.Errorf("eccentricity %v is not from 0 to %d, nor %d for varied", *eccentricity, display.MaxEccentricity, display.Varied)
		}
		if contrast != nil {
			d.condition.Contrast = *contrast
		}
		if eccentricity != nil {
			d.condition.Eccentricity = *eccentricity
		}
		return nil
	})
}

// Condition returns that of the displays to come.
func (d *Demo) Condition() display.Condition {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.condition
}
