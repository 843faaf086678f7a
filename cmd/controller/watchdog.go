package main

import (
	"context"

	"example.org/saccade/internal/app/watchdog"
	"example.org/saccade/internal/events"
)

// supervised is the attendant of a run under systemd.
type supervised struct{ *watchdog.Watchdog }

func (supervised) Event(events.Event) {}

func (c *runCommand) openWatchdog(context.Context, *session) (attendant, error) {
	dog, err := watchdog.New()
	if dog == nil {
		return nil, err
	}
	if c.demo != nil { // which, unlike a camera, gives no frames while it is paused
		dog.Idle = func() bool { return c.demo.Hold() != "" }
	}
	return supervised{dog}, nil
}
