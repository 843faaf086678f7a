// Package watchdog tells systemd that a loop has started, what it is doing, and
// that it still turns.
package watchdog

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"example.org/saccade/controller"
)

// longestSilence keeps the status fresh under a long watchdog, or none.
const longestSilence = time.Second

// Watchdog passes on a loop's signs of life. The loop only leaves a mark at each
// step, so a busy systemd cannot hold it up. A loop also steps while it is paused or
// stopped, and once a second while its camera is silent: only a hang starves it.
type Watchdog struct {
	// Idle, if not nil, excuses a loop whose source waits for the user.
	Idle func() bool

	period time.Duration
	steps  chan controller.State // holds one, of a step since the last message
	stop   func()                // nil until there is a loop
}

// New returns nil unless systemd is listening.
func New() (*Watchdog, error) {
	if os.Getenv("NOTIFY_SOCKET") == "" {
		return nil, nil
	}
	limit, err := daemon.SdWatchdogEnabled(false)
	if err != nil {
		return nil, fmt.Errorf("systemd's watchdog: %w", err)
	}
	return &Watchdog{period: min(cmp.Or(limit/4, longestSilence), longestSilence), steps: make(chan controller.State, 1)}, nil
}

// Attach reports the service ready, and follows the loop from then on.
func (w *Watchdog) Attach(loop *controller.Loop) error {
	loop.Observers = append(loop.Observers, func(s *controller.Step) error {
		select {
		case w.steps <- s.State:
		default:
		}
		return nil
	})
	if _, err := daemon.SdNotify(false, daemon.SdNotifyReady); err != nil {
		return fmt.Errorf("cannot tell systemd that the loop is ready: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	w.stop = cancel
	go w.feed(ctx)
	return nil
}

// feed ignores errors: systemd acts on the silence itself.
func (w *Watchdog) feed(ctx context.Context) {
	for ticks := time.Tick(w.period); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		select {
		case state := <-w.steps:
			_, _ = daemon.SdNotify(false, daemon.SdNotifyWatchdog+"\nSTATUS="+string(state))
		default:
			if w.Idle != nil && w.Idle() {
				_, _ = daemon.SdNotify(false, daemon.SdNotifyWatchdog)
			}
		}
	}
}

// Close reports that the service is stopping.
func (w *Watchdog) Close() error {
	if w.stop != nil {
		w.stop()
		_, _ = daemon.SdNotify(false, daemon.SdNotifyStopping) // the exit says as much
	}
	return nil
}
