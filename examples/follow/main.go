// Follow calibrates a camera and two motors of your own, and follows a digit with them.
// Copy this file, and write grab, move and switchOff. Those in hardware.go only pretend.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // Ctrl-C releases the motors
	defer stop()

	pack, err := builtin.Load(builtin.Digits)
	if err != nil {
		log.Fatal(err)
	}
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, controller.DefaultOpts(new(pack.Manifest())))
	if err != nil {
		log.Fatal(err)
	}
	defer seeker.Eye().Close()

	source := camera.NewSource(grab)
	driver := actuator.DriverFuncs{Move: move, Off: switchOff, Reach: 90}
	log.Print("calibrating, up to the end stops; keep the room still for a minute")
	result, err := calibrate.Run(ctx, calibrate.Job{Source: source, Driver: driver})
	if err != nil {
		log.Fatal(err)
	}
	rig, err := result.Rig(driver)
	if err != nil {
		log.Fatal(err)
	}

	report := func(step *controller.Step) error {
		for _, target := range step.Tracks {
			fmt.Println(target.Label, "at", target.Box.Rect())
		}
		return nil
	}
	complain := controller.On(func(f *controller.Fault) error { log.Print(f.Err); return nil })
	loop := controller.Loop{Seeker: seeker, Source: source, Rig: rig, Observers: []controller.Observer{report, complain}}
	if err := loop.Run(ctx); err != nil {
		log.Fatal(err)
	}
}
