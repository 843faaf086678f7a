package pca9685test_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/internal/process/must"
)

// writes is a series of transactions: a register, then the bytes for it.
type writes [][]byte

// running leaves the chip awake at 50 Hz, with 307 ticks on channel 0.
var running = writes{{0x00, 0x30}, {0xFE, 121}, {0x00, 0x20}, {0x06, 0, 0, 0x33, 0x01}}

const tick = 4880 * time.Nanosecond

func after(t *testing.T, scripts ...writes) *pca9685test.Chip {
	t.Helper()
	chip := pca9685test.New()
	for _, script := range scripts {
		for _, w := range script {
			if err := chip.Tx(0x40, w, nil); err != nil {
				t.Fatalf("write % x: %v", w, err)
			}
		}
	}
	return chip
}

func wantRead(t *testing.T, chip *pca9685test.Chip, register byte, want ...byte) {
	t.Helper()
	got := make([]byte, len(want))
	if err := chip.Tx(0x40, []byte{register}, got); err != nil || !bytes.Equal(got, want) {
		t.Errorf("from register %#x: got % x, %v; want % x", register, got, err, want)
	}
}

func TestRegisters(t *testing.T) {
	autoIncrement := []byte{0x00, 0x31}
	for name, c := range map[string]struct {
		script writes
		from   byte
		want   []byte
	}{
		"reset values":            {writes{autoIncrement}, 0x01, []byte{0x04, 0xE2, 0xE4, 0xE8, 0xE0, 0, 0, 0, 0x10}},
		"reads stay without AI":   {nil, 0x00, []byte{0x11, 0x11}},
		"writes stay without AI":  {writes{{0x06, 1, 2, 3, 4}, autoIncrement}, 0x06, []byte{4, 0, 0, 0x10}},
		"wrap after LED15":        {writes{autoIncrement, {0x45, 0x01, 0x30}}, 0x45, []byte{0x01, 0x30}},
		"wrap after PRE_SCALE":    {writes{autoIncrement}, 0xFE, []byte{0x1E, 0x31}},
		"PRE_SCALE asleep":        {writes{{0xFE, 121}}, 0xFE, []byte{121}},
		"PRE_SCALE awake":         {writes{{0x00, 0x00}, {0xFE, 121}}, 0xFE, []byte{0x1E}},
		"PRE_SCALE is at least 3": {writes{{0xFE, 0}}, 0xFE, []byte{3}},
		"unused bits":             {writes{autoIncrement, {0x06, 0xFF, 0xFF, 0xFF, 0xFF}}, 0x06, []byte{0xFF, 0x1F, 0xFF, 0x1F}},
		"ALL_LED loads LED15":     {writes{autoIncrement, {0xFA, 1, 2, 3, 4}}, 0x42, []byte{1, 2, 3, 4}},
		"ALL_LED reads 0":         {writes{autoIncrement, {0xFA, 1, 2, 3, 4}}, 0xFA, []byte{0, 0, 0, 0}},
		"EXTCLK sticks":           {writes{{0x00, 0x50}, {0x00, 0x00}}, 0x00, []byte{0x40}},
		"sleep sets RESTART":      {writes{{0x00, 0x00}, {0x09, 0x01}, {0x00, 0x10}}, 0x00, []byte{0x90}},
		"orderly sleep does not":  {writes{{0x00, 0x00}, {0x00, 0x10}}, 0x00, []byte{0x10}},
	} {
		t.Run(name, func(t *testing.T) { wantRead(t, after(t, c.script), c.from, c.want...) })
	}
}

func TestPulse(t *testing.T) {
	sleep, wake := []byte{0x00, 0x30}, []byte{0x00, 0x20}
	for name, c := range map[string]struct {
		script writes
		want   time.Duration
	}{
		"running":              {nil, 307 * tick},
		"on after off":         {writes{{0x06, 0xF0, 0x0F, 0x10, 0x00}}, 32 * tick},
		"full-on":              {writes{{0x07, 0x10}}, 4096 * tick},
		"full-off wins":        {writes{{0x07, 0x10}, {0x09, 0x10}}, 0},
		"all off":              {writes{{0xFD, 0x10}}, 0},
		"inverted":             {writes{{0x01, 0x14}}, (4096 - 307) * tick},
		"asleep":               {writes{sleep}, 0},
		"woken":                {writes{sleep, wake}, 0},
		"restarted":            {writes{sleep, wake, {0x00, 0xA0}}, 307 * tick},
		"restarted too early":  {writes{sleep, {0x00, 0xA0}}, 0},
		"restarted by a write": {writes{sleep, wake, {0x0A, 0}}, 307 * tick},
	} {
		if got := after(t, running, c.script).Pulse(0); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFastOscillatorShortensThePulse(t *testing.T) {
	chip := after(t, running)
	chip.SetOscillator(27 * physic.MegaHertz)
	if got := chip.Pulse(0).Round(time.Microsecond); got != 1387*time.Microsecond {
		t.Errorf("got %v", got)
	}
}

func TestAcknowledgement(t *testing.T) {
	for name, c := range map[string]struct {
		script   writes
		address  uint16
		register byte
		want     error
	}{
		"another address":   {nil, 0x41, 0x00, pca9685test.ErrNACK},
		"reserved register": {nil, 0x40, 0x46, pca9685test.ErrNACK},
		"test mode":         {nil, 0x40, 0xFF, pca9685test.ErrNACK},
		"all-call":          {nil, 0x70, 0x00, nil},
		"all-call cleared":  {running, 0x70, 0x00, pca9685test.ErrNACK},
		"sub-address 2":     {writes{{0x00, 0x04}}, 0x72, 0x00, nil},
	} {
		if err := after(t, c.script).Tx(c.address, []byte{c.register}, nil); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestResets(t *testing.T) {
	brownedOut, reset := after(t, running), after(t, running)
	brownedOut.BrownOut()
	must.Do(t, reset.Tx(0x00, []byte{0x06}, nil))
	for _, chip := range []*pca9685test.Chip{brownedOut, reset} {
		wantRead(t, chip, 0x00, 0x11)
		wantRead(t, chip, 0x09, 0x10)
		wantRead(t, chip, 0xFE, 0x1E)
	}
}

func TestFailedTransactionsChangeNothing(t *testing.T) {
	chip := after(t, running)
	chip.FailNext(2)
	for range 2 {
		if err := chip.Tx(0x40, []byte{0x09, 0x10}, nil); !errors.Is(err, pca9685test.ErrBus) {
			t.Errorf("got %v, want a bus error", err)
		}
	}
	wantRead(t, chip, 0x09, 0x01)
}
