package main

import (
	"errors"

	"example.org/saccade/actuator"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// simFlags describe what happens round a simulated rig.
type simFlags struct {
	Scene    string      `placeholder:"FILE" help:"A panorama, twice as wide as high, for the rig to stand in. Any other picture hangs in front of it, in place of a target."`
	Target   string      `placeholder:"FILE|DIR" help:"Show a taught pack this picture, or those of this teaching folder, in place of cards. Not for calibrate."`
	Fault    []sim.Fault `placeholder:"KIND@START+LENGTH" help:"Such as stall@2s+1.5s. The kinds: bus, brown-out, no-power, pan-jam, tilt-jam, stall, drops, dark, passer-by, frozen, overlay."`
	RealTime bool        `help:"Run at the speed of a real rig, not as fast as can be."`
}

// world is scenery for a job that brings its own targets, or needs none.
func (f *simFlags) world(usual func() *sim.Panorama) (*sim.Panorama, *sim.Target, error) {
	if f.Target != "" {
		return nil, nil, wrongCall{errors.New("--target applies only to controller --sim")}
	}
	return f.scenery(usual)
}

// scenery returns the panorama, and the scene's picture if that is not one.
func (f *simFlags) scenery(usual func() *sim.Panorama) (*sim.Panorama, *sim.Target, error) {
	if f.Scene == "" {
		return usual(), nil, nil
	}
	picture, err := capture.ReadPicture(f.Scene)
	if err != nil {
		return nil, nil, err
	}
	if size := picture.Size(); size.X/2 != size.Y {
		return usual(), new(sim.NewTarget(picture.RGBA())), nil
	}
	return sim.NewPanorama(&picture), nil, nil
}

// simSetup returns the rig of a file, with the file's settings for the controller.
func simSetup(settings config.Config, world *sim.Panorama) simrig.Setup {
	return simrig.Setup{Spec: settings.Sim, World: world, Board: settings.PCA9685Opts(), Orientation: settings.Camera.Orientation(), Head: settings.Head.Opts()}
}

func (f *simFlags) build(setup simrig.Setup, seed uint64) (*simrig.Stand, error) {
	stand, err := setup.Build(map[bool]actuator.Clock{false: new(sim.VirtualTime), true: actuator.RealTime{}}[f.RealTime], seed)
	if err == nil {
		stand.Inject(f.Fault...)
	}
	return stand, err
}
