// Package mqtt links a rig to a broker: answers and availability go out, and commands
// come in. docs/api.md lists the topics.
package mqtt

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"example.org/saccade/internal/server/monitor"
)

// The waits between attempts to connect double from the first to the last.
const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// Link is a rig's link to a broker.
type Link struct {
	Broker  Broker
	Name    Name
	Monitor *monitor.Monitor
	// Log is told when the link comes and goes, and of commands that are refused.
	Log func(string)

	instance  string // tells this run from any other
	connected atomic.Bool
}

// Connected reports whether the broker is there, and passes commands on.
func (l *Link) Connected() bool { return l.connected.Load() }

// Run keeps the link up until ctx ends. Each connection has a new client and a clean
// session, so nothing is queued either way while the broker is gone.
func (l *Link) Run(ctx context.Context) {
	l.instance = rand.Text()[:12]
	for wait, told := firstRetry, false; ; wait = min(2*wait, lastRetry) {
		err := l.serve(ctx)
		if l.connected.Swap(false) {
			wait, told = firstRetry, false
		}
		if ctx.Err() != nil {
			return
		}
		if !told {
			told = true
			l.Log(fmt.Sprintf("no link to %s (%v); trying again until there is", l.Broker, err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}
