package servo

import (
	"errors"
	"fmt"
	"time"

	"example.org/saccade/actuator"
)

// ErrReset is wrapped by the error of a board that no longer holds what was
// written to it.
var ErrReset = errors.New("it has lost its settings")

// Pulses are those of a head's two motors.
type Pulses [2]time.Duration

// Board is the hardware that makes the pulses.
type Board interface {
	// Start drives both motors, whatever state the board is in.
	Start(Pulses) error
	// Change alters one pulse of a started board. If the board has reset
	// meanwhile, it must not start a pulse.
	Change(motor int, pulse time.Duration) error
	// Running returns ErrReset if the board has reset since Start. It is called
	// for every setpoint, so it reads as little as it can.
	Running() error
	// Holds reads everything back, and returns ErrReset unless these pulses go out.
	Holds(Pulses) error
	// Stop ends both pulses, whoever started them.
	Stop() error
}

// Spec describes a board to its Driver.
type Spec struct {
	// Name begins each error, and Remedy ends those of Set and Check.
	Name, Remedy string
	Scale        Scale
	Interval     time.Duration
	// Retrier is the one that the board uses. Each call renews its allowance.
	Retrier *Retrier
}

// Driver implements actuator.Driver on a Board.
type Driver struct {
	board Board
	spec  Spec

	last    Pulses // of the last Set; zero before it and after Release
	trusted bool   // nothing has cast doubt on the board's holding last
}

// NewDriver returns a driver that has not touched the board yet.
func NewDriver(board Board, spec Spec) *Driver { return &Driver{board: board, spec: spec} }

// Traits implements actuator.Driver.
func (d *Driver) Traits() actuator.Traits {
	reach := d.spec.Scale.Reach()
	return actuator.Traits{Reach: [2]actuator.Range{reach, reach}, Interval: d.spec.Interval}
}

// Set implements actuator.Driver. It writes only the pulses that have changed,
// unless the board is in doubt.
func (d *Driver) Set(angles actuator.Angles) error {
	pulses := Pulses{d.spec.Scale.Pulse(angles[0]), d.spec.Scale.Pulse(angles[1])}
	d.spec.Retrier.paused = 0
	err := DespiteResets(func() error {
		err := d.write(pulses)
		d.last, d.trusted = pulses, err == nil
		return err
	})
	return d.explain("drive the servos", err, d.spec.Remedy)
}

func (d *Driver) write(pulses Pulses) error {
	if !d.trusted {
		if err := d.board.Start(pulses); err != nil {
			return err
		}
		return d.board.Holds(pulses)
	}
	for motor, pulse := range pulses {
		if pulse == d.last[motor] {
			continue
		}
		if err := d.board.Change(motor, pulse); err != nil {
			return err
		}
	}
	// A board that has reset still takes writes. Asking afterwards also catches a
	// reset between them, and does not delay the move.
	return d.board.Running()
}

// Check implements actuator.Driver. Released motors have nothing to hold.
func (d *Driver) Check() error {
	if d.last == (Pulses{}) {
		return nil
	}
	d.spec.Retrier.paused = 0
	err := d.board.Holds(d.last)
	d.trusted = d.trusted && err == nil
	return d.explain("check the servos", err, d.spec.Remedy)
}

// Release implements actuator.Driver.
func (d *Driver) Release() error {
	d.last, d.trusted, d.spec.Retrier.paused = Pulses{}, false, 0
	return d.explain("release the servos", d.board.Stop(), "they may still be driven, so switch off their power")
}

func (d *Driver) explain(action string, err error, remedy string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w; %s", d.spec.Name, action, err, remedy)
}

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
