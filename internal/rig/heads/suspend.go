package heads

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"example.org/saccade/actuator"
)

var errSuspended = errors.New("the head was released while the process was suspended")

// Suspendable is a driver whose motors can be released behind its user's back, for as
// long as the process is suspended.
type Suspendable struct {
	actuator.Driver

	mu      sync.Mutex
	driven  bool // as far as its user knows
	dropped bool // by Suspend, since the last Set
}

// Set implements actuator.Driver.
func (s *Suspendable) Set(angles actuator.Angles) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.driven, s.dropped = true, false
	return s.Driver.Set(angles)
}

// Check implements actuator.Driver. It fails after a suspension, so that the head sets
// the motors again.
func (s *Suspendable) Check() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dropped {
		return errSuspended
	}
	return s.Driver.Check()
}

// Release implements actuator.Driver.
func (s *Suspendable) Release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.Driver.Release()
	s.driven, s.dropped = s.driven && err != nil, false
	return err
}

// Suspend releases the motors, and keeps every caller from them during sleep. If they
// cannot be released it does not sleep.
func (s *Suspendable) Suspend(sleep func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Even if it has not driven them, a process that was killed may have.
	s.dropped = s.driven
	if err := s.Driver.Release(); err != nil {
		return err
	}
	sleep()
	return nil
}

// jobControl suspends a driver when the terminal suspends the process, until it is closed.
type jobControl chan os.Signal

func obeyJobControl(s *Suspendable) jobControl {
	stops := make(jobControl, 1)
	for _, stop := range []os.Signal{syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU} {
		if !signal.Ignored(stop) {
			signal.Notify(stops, stop)
		}
	}
	go func() {
		for range stops {
			if err := s.Suspend(stopProcess); err != nil {
				fmt.Fprintln(os.Stderr, "controller: not suspended:", err)
			}
			select {
			case <-stops: // a repeat from before the process stopped
			default:
			}
		}
	}()
	return stops
}

func (j jobControl) Close() error {
	signal.Stop(j)
	close(j)
	return nil
}

// stopProcess returns once the process has been stopped and continued.
func stopProcess() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}
