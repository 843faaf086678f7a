package main

import (
	"context"
	"errors"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/monitor"
)

// attendant takes part in a run, as the recorder and the dashboard do. Attach and
// Event are called on the loop's goroutine.
type attendant interface {
	// Attach is given the loop, fully wired and with its Remote, just before it runs.
	Attach(*controller.Loop) error
	// Event is told of every event, printed or not. It must not wait.
	Event(events.Event)
	Close() error
}

// summons opens an attendant before any device is. It returns nil if its flags are not given.
type summons func(context.Context, *session) (attendant, error)

func (c *runCommand) attendants() []summons {
	return []summons{
		c.recallStop,
		c.openRecorder,
		c.openLink,
		c.openWatchdog,
	}
}

// attended runs a mode with its attendants, and closes them after its last event.
func (s *session) attended(ctx context.Context, run func(context.Context, *session) error, all ...summons) (err error) {
	for _, open := range all {
		a, errOpen := open(ctx, s)
		if errOpen != nil {
			return errOpen
		}
		if a != nil {
			defer func() { err = errors.Join(err, a.Close()) }()
			s.attendants, s.out.listeners = append(s.attendants, a), append(s.out.listeners, a.Event)
		}
	}
	return run(ctx, s)
}

// attend runs every loop of the program.
func (s *session) attend(ctx context.Context, loop *controller.Loop) error {
	if loop.Remote == nil && s.remote != nil { // a replay has none
		loop.Remote = s.remote.Remote
	}
	loop.Observers = append(loop.Observers, controller.Observer{Seeker: s.adopt})
	for _, a := range s.attendants {
		if err := a.Attach(loop); err != nil {
			return err
		}
	}
	return loop.Run(ctx)
}

// outlet is where every event of a session goes.
type outlet struct {
	events.Writer
	listeners []func(events.Event)
	// news, unless nil, keeps what comes with every frame from being printed.
	news *monitor.News
}

// Write tells the listeners of an event, and prints it. People get faults on stderr instead.
func (o *outlet) Write(e events.Event) error {
	for _, listen := range o.listeners {
		listen(e)
	}
	if _, fault := e.(events.Fault); fault && !o.JSON || o.news != nil && !o.news.Is(e) {
		return nil
	}
	return o.Writer.Write(e)
}
