package servo

import (
	"errors"
	"time"
)

// pausePerCall bounds the pauses of all the transfers in one call of a Driver,
// which has half a second to return.
const pausePerCall = 250 * time.Millisecond

// Retrier repeats the transfers of a board, since servo current puts short
// bursts of noise on a bus.
type Retrier struct {
	// Tries is the most for one transfer, and Pause the time between them.
	Tries int
	Pause time.Duration

	paused time.Duration // in the Driver's current call
}

// Do tries a transfer, which must be safe to repeat, and returns its last error.
// ErrReset is not retried, since waiting does not mend it.
func (r *Retrier) Do(transfer func() error) error {
	for try := 1; ; try++ {
		err := transfer()
		if err == nil || errors.Is(err, ErrReset) || try >= r.Tries || r.paused >= pausePerCall {
			return err
		}
		r.paused += r.Pause
		time.Sleep(r.Pause)
	}
}

// DespiteResets repeats step a few times while it returns ErrReset.
func DespiteResets(step func() error) error {
	const tries = 3
	err := step()
	for try := 1; errors.Is(err, ErrReset) && try < tries; try++ {
		err = step()
	}
	return err
}
