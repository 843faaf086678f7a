package pimoroni_test

import (
	"slices"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pimoroni"
	"example.org/saccade/actuator/pimoroni/pimoronitest"
	"example.org/saccade/actuator/servo"
	"example.org/saccade/internal/process/must"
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

func TestBoundsNarrowTheMakersRangeOnly(t *testing.T) {
	hat := pimoronitest.New()
	dev := must.Get(pimoroni.New(hat, pimoroni.Opts{Pulses: servo.Bounds{Min: 1100 * us, Max: 2600 * us}}))
	if got, want := dev.Traits().Reach[0], (actuator.Range{Min: -36 * physic.Degree, Max: 90 * physic.Degree}); got != want {
		t.Errorf("the reach is %v, want %v", got, want)
	}
	must.Do(t, dev.Set(actuator.Angles{-120 * physic.Degree, 120 * physic.Degree}))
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
		dev := must.Get(pimoroni.New(bus, pimoroni.DefaultOpts))
		for range 2 {
			must.Do(t, dev.Set(aside))
			if got := pulses(bus.HAT); got != right {
				t.Errorf("reset at %d: Set left %v", moment, got)
			}
		}
		struck = moment < bus.count
	}
}

func TestStallsAreWaitedOutButNotForEver(t *testing.T) {
	bus := &watchedBus{HAT: pimoronitest.New(), around: func(_ int, _ []byte, tx func()) { tx() }}
	dev := must.Get(pimoroni.New(bus, pimoroni.DefaultOpts))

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
	must.Do(t, dev.Set(aside))
}

func TestBadReadsSpoilNoMoveNoReleaseAndNoLights(t *testing.T) {
	const lights = 0x0C
	sound, failed, garbage := pimoronitest.Sound, pimoronitest.Failed, pimoronitest.Garbage
	for name, pattern := range map[string][]pimoronitest.Misread{
		"all fail":            {failed},
		"all are nonsense":    {garbage(0xC8)},
		"all are zero":        {garbage(0x00)},
		"all are plausible":   {garbage(0x10)},
		"all differ":          {garbage(0x10), garbage(0x00), garbage(0x1F)},
		"some mimic a reset":  {garbage(0x00), garbage(0x00), sound},
		"some of every fault": {sound, failed, garbage(0xFF), garbage(0x14)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hat := pimoronitest.New()
			must.Do(t, hat.Tx(0x15, []byte{0x00, lights}, nil))
			dev := must.Get(pimoroni.New(hat, pimoroni.DefaultOpts))
			hat.SpoilReads(pattern...)
			want := func(after string, wanted [2]time.Duration) {
				t.Helper()
				if got := pulses(hat); got != wanted || hat.Lights()[0] != lights {
					t.Fatalf("after %s: pulses %v, lights %#x", after, got, hat.Lights()[0])
				}
			}
			for range 3 {
				must.Do(t, dev.Set(actuator.Angles{}))
				must.Do(t, dev.Set(aside))
				must.Do(t, dev.Check())
				want("Set", right)
				must.Do(t, dev.Release())
				want("Release", [2]time.Duration{})
			}
		})
	}
}

func TestAHATThatOnlyTakesWritesIsReleasedDrivenAndMended(t *testing.T) {
	for name, misread := range map[string]pimoronitest.Misread{"failed": pimoronitest.Failed, "zero": pimoronitest.Garbage(0)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hat := pimoronitest.New()
			killed := must.Get(pimoroni.New(hat, pimoroni.DefaultOpts))
			must.Do(t, killed.Set(aside))
			want := func(after string, err error, wanted [2]time.Duration) {
				t.Helper()
				if got := pulses(hat); err != nil || got != wanted {
					t.Fatalf("after %s: pulses %v, %v", after, got, err)
				}
			}
			hat.SpoilReads(misread)
			dev, err := pimoroni.New(hat, pimoroni.DefaultOpts)
			want("New", err, right)
			want("Release", dev.Release(), [2]time.Duration{})
			want("Set", dev.Set(aside), right)
			hat.BrownOut()
			want("a reset and Check", dev.Check(), right)
			hat.BrownOut()
			want("a reset and Set", dev.Set(aside), right)
		})
	}
}

func TestNoRunOfGarbageFailsAMove(t *testing.T) {
	for length := range 8 {
		hat := pimoronitest.New()
		hat.SpoilReads(append(slices.Repeat([]pimoronitest.Misread{pimoronitest.Garbage(0)}, length), pimoronitest.Sound)...)
		dev := must.Get(pimoroni.New(hat, pimoroni.DefaultOpts))
		for range 3 {
			if err := dev.Set(aside); err != nil || pulses(hat) != right {
				t.Fatalf("runs of %d: pulses %v, %v", length, pulses(hat), err)
			}
		}
	}
}

func TestALongMoveSeldomReadsAndStillMendsAReset(t *testing.T) {
	hat := pimoronitest.New()
	dev := must.Get(pimoroni.New(hat, pimoroni.DefaultOpts))
	var pan physic.Angle
	moveFor := func(d time.Duration) {
		for range d / dev.Traits().Interval {
			pan += physic.Degree / 4
			must.Do(t, dev.Set(actuator.Angles{pan, 0}))
		}
	}
	moveFor(time.Second)
	before := hat.Reads()
	moveFor(time.Second)
	if reads := hat.Reads() - before; reads > 5 {
		t.Errorf("%d reads in a second", reads)
	}
	for range 3 {
		hat.BrownOut()
		moveFor(250 * time.Millisecond)
		if got := pulses(hat); got[1] != 1450*us {
			t.Errorf("a quarter of a second after a reset: %v", got)
		}
	}
}
