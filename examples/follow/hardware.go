package main

// This file stands in for your device, with the project's simulator. Replace all of it.

import (
	"context"
	"image"
	"io"
	"log"
	"math/rand/v2"
	"sync"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/simrig"
)

// A card with a digit appears once calibration is over, and swings until the camera ends.
const appears, swings, ends = 45 * time.Second, 47 * time.Second, 53 * time.Second

var cardPath = sim.Swing(sim.Direction{Pan: 8, Tilt: 5}, swings).Between(appears, ends)

var device = sync.OnceValue(newDevice)

func newDevice() *simrig.Stand {
	spec := simrig.Wired(sim.DefaultSpec, 3) // with its plugs swapped, and pan reversed
	spec.Width, spec.Height, spec.Pan.MinStop, spec.Pan.MaxStop = 320, 240, -45, 45
	stand, err := simrig.Known(spec, sim.Room()).Build(actuator.RealTime{}, 1)
	if err != nil {
		log.Fatal(err)
	}
	digits, err := mnist.Test()
	if err != nil {
		log.Fatal(err)
	}
	card := simrig.NewCard(rand.New(rand.NewPCG(1, 1)), digits[:1]) // a 7
	card.Height, card.Path = 16, cardPath
	stand.Show(card.Target)
	return stand
}

// grab waits for the camera's next picture.
func grab(ctx context.Context) (image.Image, error) {
	if device().Elapsed() > ends {
		return nil, io.EOF
	}
	frame, err := device().Next(ctx)
	if err != nil {
		return nil, err
	}
	return frame.RGBA(), nil
}

// move sends the two motors towards angles in degrees.
func move(first, second float64) error {
	return device().Driver.Set(actuator.Angles{actuator.Angle(first), actuator.Angle(second)})
}

// switchOff lets the motors go limp.
func switchOff() error { return device().Driver.Release() }
