package pimoroni_test

import (
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pimoroni"
	"example.org/saccade/actuator/pimoroni/pimoronitest"
	"example.org/saccade/actuator/servo"
)

const us = time.Microsecond

var (
	aside = actuator.Angles{36 * physic.Degree, -18 * physic.Degree}
	right = [2]time.Duration{1800 * us, 1275 * us}
)

// watchedBus calls around with each transaction's number, from 0, and a function
// that makes it.
type watchedBus struct {
	*pimoronitest.HAT
	count  int
	around func(n int, w []byte, tx func())
}

func (b *watchedBus) Tx(address uint16, w, r []byte) (err error) {
	b.count++
	b.around(b.count-1, w, func() { err = b.HAT.Tx(address, w, r) })
	return err
}

func pulses(hat *pimoronitest.HAT) [2]time.Duration {
	return [2]time.Duration{hat.Pulse(1), hat.Pulse(2)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBoundsNarrowTheMakersRangeOnly(t *testing.T) {
	hat := pimoronitest.New()
	dev, err := pimoroni.New(hat, pimoroni.Opts{Pulses: servo.Bounds{Min: 1100 * us, Max: 2600 * us}})
	must(t, err)
	if got, want := dev.Traits().Reach[0], (actuator.Range{Min: -36 * physic.Degree, Max: 90 * physic.Degree}); got != want {
		t.Errorf("the reach is %v, want %v", got, want)
	}
	must(t, dev.Set(actuator.Angles{-120 * physic.Degree, 120 * physic.Degree}))
	if got := pulses(hat); got != [2]time.Duration{1100 * us, 2325 * us} {
		t.Errorf("got %v", got)
	}
}

// A reset strikes before each transaction in turn. Only one just before the
// servos are enabled may let a wrong pulse out, and the same Set must mend that.
func TestResetAtAnyMoment(t *testing.T) {
	for moment, struck := 0, true; struck; moment++ {
		bus, unavoidable := &watchedBus{HAT: pimoronitest.New()}, false
		bus.around = func(n int, w []byte, tx func()) {
			if n == moment {
				bus.BrownOut()
				unavoidable = len(w) == 2 && w[0] == 0x00
			}
			tx()
			if got := pulses(bus.HAT); got != right && got != [2]time.Duration{} && !unavoidable {
				t.Errorf("reset at %d: %v after transaction %d", moment, got, n)
			}
		}
		dev, err := pimoroni.New(bus, pimoroni.DefaultOpts)
		must(t, err)
		for range 2 {
			must(t, dev.Set(aside))
			if got := pulses(bus.HAT); got != right {
				t.Errorf("reset at %d: Set left %v", moment, got)
			}
		}
		struck = moment < bus.count
	}
}

func TestStallsAreWaitedOutButNotForEver(t *testing.T) {
	bus := &watchedBus{HAT: pimoronitest.New(), around: func(_ int, _ []byte, tx func()) { tx() }}
	dev, err := pimoroni.New(bus, pimoroni.DefaultOpts)
	must(t, err)

	// Nine failures before every write would take Set past its half second.
	writes := 0
	bus.around = func(_ int, w []byte, tx func()) {
		if len(w) > 1 {
			if writes%10 == 0 {
				bus.FailNext(9)
			}
			writes++
		}
		tx()
	}
	if err := dev.Set(aside); err == nil || writes > 30 {
		t.Errorf("got %v after %d writes", err, writes)
	}

	bus.around = func(_ int, _ []byte, tx func()) { tx() }
	bus.FailNext(9)
	must(t, dev.Set(aside))
}
