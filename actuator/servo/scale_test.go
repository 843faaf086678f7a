package servo_test

import (
	"math"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/servo"
)

const us = time.Microsecond

func TestPulseIsTheNearestStepInBounds(t *testing.T) {
	// The steps nearest to these bounds are outside them.
	scale := servo.Standard(10*us, servo.Bounds{Min: 1001 * us, Max: 2009 * us})
	for angle, want := range map[physic.Angle]time.Duration{
		0:                   1500 * us,
		actuator.Angle(9.4): 1600 * us, actuator.Angle(9.5): 1610 * us,
		-50 * physic.Degree: 1010 * us, math.MinInt64: 1010 * us,
		50 * physic.Degree: 2000 * us, math.MaxInt64: 2000 * us,
	} {
		if got := scale.Pulse(angle); got != want {
			t.Errorf("%d nrad: got %v, want %v", angle, got, want)
		}
	}
}

func TestReachFollowsTheBounds(t *testing.T) {
	got := servo.Standard(us, servo.Bounds{Min: 1000 * us, Max: 2500 * us}).Reach()
	if want := (actuator.Range{Min: -45 * physic.Degree, Max: 90 * physic.Degree}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBoundsCheck(t *testing.T) {
	for bounds, good := range map[servo.Bounds]bool{
		servo.DefaultBounds: true, servo.Widest: true, servo.Narrowest: true,
		{}:                              false,
		{Min: 399 * us, Max: 2500 * us}: false, {Min: 1401 * us, Max: 2500 * us}: false,
		{Min: 500 * us, Max: 2601 * us}: false, {Min: 500 * us, Max: 1599 * us}: false,
		{Min: 2500 * us, Max: 500 * us}: false,
	} {
		if err := bounds.Check(); (err == nil) != good {
			t.Errorf("%v: got %v", bounds, err)
		}
	}
}
