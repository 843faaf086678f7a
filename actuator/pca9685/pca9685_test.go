package pca9685_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/i2c/i2ctest"
	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/actuator/servo"
	"example.org/saccade/internal/process/must"
)

const us = time.Microsecond

// aside needs pulses of 2000 and 1700 µs with the default options.
var aside = actuator.Angles{45 * physic.Degree, 18 * physic.Degree}

// watchedBus calls before and after around each transaction, counted from 0.
type watchedBus struct {
	*pca9685test.Chip
	count         int
	before, after func(n int)
}

func (b *watchedBus) Tx(address uint16, w, r []byte) error {
	n := b.count
	b.count++
	if b.before != nil {
		b.before(n)
	}
	err := b.Chip.Tx(address, w, r)
	if b.after != nil {
		b.after(n)
	}
	return err
}

func open(t *testing.T, bus i2c.Bus, opts pca9685.Opts) actuator.Driver {
	t.Helper()
	dev := must.Get(pca9685.New(bus, opts))
	return dev
}

// near allows for the chip's step of 4.88 µs.
func near(got, want time.Duration) bool { return (got - want).Abs() <= 2500*time.Nanosecond }

// wantPulses checks all the channels: those not named must be off.
func wantPulses(t *testing.T, chip *pca9685test.Chip, want map[int]time.Duration) {
	t.Helper()
	for channel := range 16 {
		if got := chip.Pulse(channel); !near(got, want[channel]) {
			t.Errorf("channel %d: got %v, want %v", channel, got, want[channel])
		}
	}
}

func TestSetFollowsTheWiring(t *testing.T) {
	opts := pca9685.DefaultOpts
	opts.Address = 0x55
	opts.Channels = pca9685.Channels{15, 3}
	chip := pca9685test.New()
	chip.SetAddress(0x55)

	dev := open(t, chip, opts)
	wantPulses(t, chip, nil)
	must.Do(t, dev.Set(aside))
	wantPulses(t, chip, map[int]time.Duration{15: 2000 * us, 3: 1700 * us})
	if got := chip.Period(); got.Round(100*us) != 20*time.Millisecond {
		t.Errorf("the period is %v", got)
	}
}

func TestTraffic(t *testing.T) {
	const first, second, askMode = "06 00 00 9a 01", "0a 00 00 5c 01", "00"
	chip := pca9685test.New()
	bus := &i2ctest.Record{Bus: chip}
	dev := open(t, bus, pca9685.DefaultOpts)
	sent := func(call func() error) string {
		bus.Ops = nil
		must.Do(t, call())
		var all []string
		for _, op := range bus.Ops {
			all = append(all, fmt.Sprintf("% x", op.W))
		}
		return strings.Join(all, "|")
	}
	setAside := func() error { return dev.Set(aside) }

	for from, want := range map[actuator.Angles]string{
		{}:            first + "|" + second + "|" + askMode,
		{aside[0], 0}: second + "|" + askMode,
		aside:         askMode,
	} {
		must.Do(t, dev.Set(from))
		if got := sent(setAside); got != want {
			t.Errorf("from %v: sent %s, want %s", from, got, want)
		}
	}
	for name, call := range map[string]func() error{"Set": setAside, "Check": dev.Check, "Release": dev.Release} {
		chip.FailNext(100)
		if err := call(); !errors.Is(err, pca9685test.ErrBus) {
			t.Errorf("%s on a dead bus: got %v", name, err)
		}
		chip.FailNext(0)
		if got := sent(setAside); !strings.Contains(got, first+"|"+second) {
			t.Errorf("after a failed %s: sent %s, want both channels", name, got)
		}
	}
}

func TestCheckNoticesAnotherProgram(t *testing.T) {
	for name, writes := range map[string][][]byte{
		"a channel off": {{0x0D, 0x10}},
		"another rate":  {{0x00, 0x30}, {0xFE, 30}, {0x00, 0x20}, {0x00, 0xA0}},
		"inverted":      {{0x01, 0x14}},
	} {
		chip := pca9685test.New()
		dev := open(t, chip, pca9685.DefaultOpts)
		must.Do(t, dev.Set(aside))
		for _, write := range writes {
			must.Do(t, chip.Tx(0x40, write, nil))
		}
		if err := dev.Check(); !errors.Is(err, servo.ErrReset) {
			t.Errorf("%s: got %v", name, err)
		}
		must.Do(t, dev.Set(aside))
		wantPulses(t, chip, map[int]time.Duration{0: 2000 * us, 1: 1700 * us})
	}
}

func TestNewTakesOverFromAnotherProgram(t *testing.T) {
	// One that ran the chip at 200 Hz: its counts must not come back at 50 Hz.
	chip := pca9685test.New()
	must.Do(t, chip.Tx(0x40, []byte{0x00, 0x20}, nil))
	must.Do(t, chip.Tx(0x40, []byte{0x06, 0, 0, 0xBA, 0x04}, nil))
	dev := open(t, chip, pca9685.DefaultOpts)
	wantPulses(t, chip, nil)

	// One of ours that was killed: the head must not drop in between.
	must.Do(t, dev.Set(aside))
	held := map[int]time.Duration{0: 2000 * us, 1: 1700 * us}
	bus := &watchedBus{Chip: chip, after: func(int) { wantPulses(t, chip, held) }}
	dev = open(t, bus, pca9685.DefaultOpts)
	bus.after = nil
	must.Do(t, dev.Release())
	wantPulses(t, chip, nil)
}

func TestReleaseTriesTheSecondAfterTheFirstFails(t *testing.T) {
	chip := pca9685test.New()
	dev := open(t, chip, pca9685.DefaultOpts)
	must.Do(t, dev.Set(aside))
	chip.FailNext(3)
	if err := dev.Release(); !errors.Is(err, pca9685test.ErrBus) {
		t.Errorf("got %v, want a bus error", err)
	}
	wantPulses(t, chip, map[int]time.Duration{0: 2000 * us})
}

// Each fault strikes before each transaction of a whole life in turn. No wrong
// pulse may appear at any moment, and the life must go on as if nothing happened.
func TestFaultAtAnyMoment(t *testing.T) {
	right := map[int]time.Duration{0: 2000 * us, 1: 1700 * us}
	for name, strike := range map[string]func(*pca9685test.Chip){
		"two bus errors": func(c *pca9685test.Chip) { c.FailNext(2) },
		"brown-out":      (*pca9685test.Chip).BrownOut,
	} {
		t.Run(name, func(t *testing.T) {
			for moment, struck := 0, true; struck; moment++ {
				bus := &watchedBus{Chip: pca9685test.New()}
				bus.before = func(n int) {
					if n == moment {
						strike(bus.Chip)
					}
				}
				bus.after = func(n int) {
					for channel, want := range right {
						if got := bus.Pulse(channel); got != 0 && !near(got, want) {
							t.Errorf("fault at %d: channel %d has %v after transaction %d", moment, channel, got, n)
						}
					}
				}
				dev := open(t, bus, pca9685.DefaultOpts)
				for range 2 { // the first starts the pulses, and the second only asks
					must.Do(t, dev.Set(aside))
					wantPulses(t, bus.Chip, right)
				}
				must.Do(t, dev.Release())
				wantPulses(t, bus.Chip, nil)
				struck = moment < bus.count
			}
		})
	}
}

func TestLastingFaultsGiveTheRemedy(t *testing.T) {
	elsewhere := pca9685test.New()
	elsewhere.SetAddress(0x41)
	if _, err := pca9685.New(elsewhere, pca9685.DefaultOpts); err == nil || !strings.Contains(err.Error(), "nothing answers at 0x40") {
		t.Errorf("wrong address: got %v", err)
	}

	bus := &watchedBus{Chip: pca9685test.New()}
	dev := open(t, bus, pca9685.DefaultOpts)
	bus.before = func(int) { bus.BrownOut() }
	if err := dev.Set(aside); err == nil || !strings.Contains(err.Error(), "power supply") {
		t.Errorf("endless resets: got %v", err)
	}
}

func TestNewRefusesBadOpts(t *testing.T) {
	for name, spoil := range map[string]func(*pca9685.Opts){
		"address":      func(o *pca9685.Opts) { o.Address = 0x15 },
		"same channel": func(o *pca9685.Opts) { o.Channels[1] = 0 },
		"channel 16":   func(o *pca9685.Opts) { o.Channels[1] = 16 },
		"channel -1":   func(o *pca9685.Opts) { o.Channels[0] = -1 },
		"long pulse":   func(o *pca9685.Opts) { o.Pulses.Max = 20000 * us },
	} {
		opts := pca9685.DefaultOpts
		spoil(&opts)
		bus := &watchedBus{Chip: pca9685test.New()}
		if _, err := pca9685.New(bus, opts); err == nil || bus.count > 0 {
			t.Errorf("%s: got %v after %d transactions", name, err, bus.count)
		}
	}
}
