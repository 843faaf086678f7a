package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/rig/calibration"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
)

var snapshots = output.Sealed("a snapshot")

type calibrateCommand struct {
	Camera string `placeholder:"SOURCE" help:"The camera on the head."`
	headFlags
	Preset   string `enum:",waveshare,arducam,sunfounder,pimoroni" default:"" placeholder:"KIT" help:"waveshare, arducam, sunfounder or pimoroni: names the head, and an angle that is safe to start from."`
	Rotation *int   `enum:"0,90,180,270" placeholder:"DEG" help:"The clockwise turn that stands the picture upright: 0, 90, 180 or 270."`
	Mirror   *bool  `help:"Swap left and right, after the rotation."`
	JSON     bool   `help:"Write one JSON event a line."`

	Sim      bool `group:"Simulator" help:"Calibrate the simulated rig, as the file's [sim] section describes it."`
	simFlags `group:"Simulator"`
}

func (c *calibrateCommand) check() error {
	kit, named := config.Kits[c.Preset]
	if named && !c.hasHead() && !c.Sim {
		_ = c.Actuator.UnmarshalText([]byte(kit.Head)) // each is a head's name
	}
	switch {
	case c.Config == "":
		return errors.New("name the file for the result with --config")
	case c.Sim && (c.Camera != "" || c.hasHead()), !c.Sim && (c.Camera == "" || !c.hasHead()):
		return errors.New("give either --sim, or --camera with --actuator or --preset")
	case !c.Sim && (c.Scene != "" || c.Target != "" || c.Fault != nil || c.RealTime):
		return errors.New("--scene, --target, --fault and --real-time apply only to --sim")
	case !c.Sim && named && kit.Head != c.Actuator.Kind():
		return fmt.Errorf("the %s kit's head is %s, not %s", c.Preset, kit.Head, c.Actuator.Kind())
	}
	return nil
}

func (c *calibrateCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return wrongCall{err}
	}
	before, err := config.LoadOrDefault(c.Config)
	if err != nil {
		return err
	}
	settings := before
	if was := before.Calibration.Head; c.Sim && was != "" && was != c.head() {
		return fmt.Errorf("%s holds the calibration of a real head; name another file for the simulated one", c.Config)
	}
	override(&settings.Camera.Rotation, c.Rotation)
	override(&settings.Camera.Mirror, c.Mirror)
	if kit, ok := config.Kits[c.Preset]; ok {
		settings.Calibration.Start = kit.Start
	}
	// A file that cannot be written must cost no run.
	snapshot, err := snapshots.Vacant(strings.TrimSuffix(c.Config, filepath.Ext(c.Config)) + ".snapshot.png")
	if err := cmp.Or(output.Edit.Check(c.Config), err); err != nil {
		return err
	}
	result, err := c.calibrate(ctx, settings)
	if err != nil {
		return err
	}
	if err := snapshots.Write(snapshot, func(w io.Writer) error { return png.Encode(w, result.Snapshot.RGBA()) }); err != nil {
		return err
	}
	settings = calibration.Apply(settings, c.head(), result)
	if err := config.Update(c.Config, before, settings); err != nil {
		return err
	}
	return events.Writer{To: os.Stdout, JSON: c.JSON}.Write(calibration.NewReport(settings, result, c.Config, snapshot))
}

// head returns the name under which the calibration is kept.
func (c *calibrateCommand) head() string {
	if c.Sim {
		return config.Simulated
	}
	return c.Actuator.String()
}

func (c *calibrateCommand) calibrate(ctx context.Context, settings config.Config) (calibrate.Result, error) {
	limits := settings.Head.Opts()
	job := calibrate.Job{
		Start: settings.Calibration.Start, Limits: calibration.Limits(settings, c.head()), MaxSpeed: limits.MaxSpeed, MaxAcceleration: limits.MaxAcceleration,
		MayTurn: c.Rotation == nil, Clock: actuator.RealTime{}, Say: func(stage string) { fmt.Fprintln(os.Stderr, stage) },
	}
	job.Limits.Upright = job.Limits.Upright || c.Rotation != nil || c.Mirror != nil
	if kit, ok := config.Kits[c.Preset]; ok {
		job.Start = job.Limits.StartWithin(kit.Start, kit.Low, kit.High)
	}
	if c.Sim {
		world, _, err := c.world(sim.Room)
		if err != nil {
			return calibrate.Result{}, err
		}
		settings.Head = config.Default().Head
		stand, err := c.build(simSetup(settings, world), 1)
		if err != nil {
			return calibrate.Result{}, err
		}
		job.Source, job.Driver, job.Clock = stand.Loop.Source, stand.Driver, stand.Clock
		return calibrate.Run(ctx, job)
	}
	device, err := c.openHead(settings)
	if err != nil {
		return calibrate.Result{}, err
	}
	defer func() { _ = device.Close() }()
	source, err := cameras.Opts(settings.Camera).Open(ctx, c.Camera)
	if err != nil {
		return calibrate.Result{}, err
	}
	defer func() { _ = source.Close() }()
	job.Source, job.Driver = camera.Turned(source, settings.Camera.Orientation()), device
	return calibrate.Run(ctx, job)
}
