package sim

import (
	"slices"
	"sync"
	"time"
)

// VirtualTime is an actuator.Clock that moves only in Sleep, which one goroutine calls. The
// zero value is ready for use.
type VirtualTime struct {
	mu     sync.Mutex
	passed time.Duration
	timers []timer // the soonest first
}

type timer struct {
	due time.Duration
	f   func()
}

// Now implements actuator.Clock.
func (c *VirtualTime) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Unix(0, int64(c.passed))
}

// AfterFunc implements actuator.Clock.
func (c *VirtualTime) AfterFunc(d time.Duration, f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := len(c.timers)
	for i > 0 && c.timers[i-1].due > c.passed+d {
		i--
	}
	c.timers = slices.Insert(c.timers, i, timer{c.passed + d, f})
}

// Skip lets time pass as it does for a suspended process: what falls due waits for the next Sleep.
func (c *VirtualTime) Skip(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.passed += d
}

// Sleep lets time pass at once, and calls the functions that fall due, each at its time.
func (c *VirtualTime) Sleep(d time.Duration) {
	c.mu.Lock()
	end := c.passed + max(d, 0)
	for len(c.timers) > 0 && c.timers[0].due <= end {
		next := c.timers[0]
		c.passed, c.timers = max(c.passed, next.due), c.timers[1:]
		c.mu.Unlock()
		next.f()
		c.mu.Lock()
	}
	c.passed = end
	c.mu.Unlock()
}
