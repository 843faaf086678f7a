package pimoronitest_test

import (
	"errors"
	"testing"
	"time"

	"example.org/saccade/actuator/pimoroni/pimoronitest"
	"example.org/saccade/internal/process/must"
)

func TestTheMakersWrites(t *testing.T) {
	hat := pimoronitest.New()
	for _, w := range [][]byte{{0x01, 0xAA, 0x05}, {0x03, 0x3F, 0x02}, {0x00, 0x0D}} {
		must.Do(t, hat.Tx(0x15, w, nil))
	}
	if hat.Pulse(1) != 1450*time.Microsecond || hat.Pulse(2) != 0 || hat.Lights()[0] != 0x0C {
		t.Errorf("got pulses %v and %v, lights %#x", hat.Pulse(1), hat.Pulse(2), hat.Lights()[0])
	}
}

func TestUnknownTransfersAreRefused(t *testing.T) {
	for name, w := range map[string][]byte{
		"both servos":  {0x01, 0xAA, 0x05, 0xAA, 0x05},
		"half a pulse": {0x01, 0xAA},
		"past the end": {0x4E, 1, 1},
	} {
		if err := pimoronitest.New().Tx(0x15, w, nil); !errors.Is(err, pimoronitest.ErrNACK) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
