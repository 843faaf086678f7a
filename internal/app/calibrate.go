package app

import (
	"cmp"
	"context"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/rig/calibration"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
)

var snapshots = output.Sealed("a snapshot")

// CalibrateFlags are those of controller calibrate.
type CalibrateFlags struct {
	Camera string `placeholder:"SOURCE" help:"The camera on the head."`
	HeadFlags
	Preset   string `enum:",waveshare,arducam,sunfounder,pimoroni" default:"" placeholder:"KIT" help:"waveshare, arducam, sunfounder or pimoroni: names the head, and an angle that is safe to start from."`
	Rotation *int   `enum:"0,90,180,270" placeholder:"DEG" help:"The clockwise turn that stands the picture upright: 0, 90, 180 or 270."`
	Mirror   *bool  `help:"Swap left and right, after the rotation."`
	JSON     bool   `help:"Write one JSON event a line."`

	Sim      bool `group:"Simulator" help:"Calibrate the simulated rig, as the file's [sim] section describes it."`
	SimFlags `group:"Simulator"`
}

// Calibrate measures how the head moves the camera, and writes that to the rig's file.
func Calibrate(ctx context.Context, f CalibrateFlags) error {
	before, err := config.LoadOrDefault(f.Config)
	if err != nil {
		return err
	}
	settings := before
	if was := before.Calibration.Head; f.Sim && was != "" && was != f.head() {
		return fmt.Errorf("%s holds the calibration of a real head; name another file for the simulated one", f.Config)
	}
	cli.Override(&settings.Camera.Rotation, f.Rotation)
	cli.Override(&settings.Camera.Mirror, f.Mirror)
	if kit, ok := config.Kits[f.Preset]; ok {
		settings.Calibration.Start = kit.Start
	}
	// A file that cannot be written must cost no run.
	snapshot, err := snapshots.Vacant(strings.TrimSuffix(f.Config, filepath.Ext(f.Config)) + ".snapshot.png")
	if err := cmp.Or(output.Edit.Check(f.Config), err); err != nil {
		return err
	}
	result, err := f.calibrate(ctx, settings)
	if err != nil {
		return err
	}
	if err := snapshots.Write(snapshot, func(w io.Writer) error { return png.Encode(w, result.Snapshot.RGBA()) }); err != nil {
		return err
	}
	settings = calibration.Apply(settings, f.head(), result)
	if err := config.Update(f.Config, before, settings); err != nil {
		return err
	}
	return events.Writer{To: os.Stdout, JSON: f.JSON}.Write(calibration.NewReport(settings, result, f.Config, snapshot))
}

// head returns the name under which the calibration is kept.
func (f *CalibrateFlags) head() string {
	if f.Sim {
		return config.Simulated
	}
	return f.Actuator.String()
}

func (f *CalibrateFlags) calibrate(ctx context.Context, settings config.Config) (calibrate.Result, error) {
	limits := settings.Head.Opts()
	job := calibrate.Job{
		Start: settings.Calibration.Start, Limits: calibration.Limits(settings, f.head()), MaxSpeed: limits.MaxSpeed, MaxAcceleration: limits.MaxAcceleration,
		MayTurn: f.Rotation == nil, Clock: actuator.RealTime{}, Say: func(stage string) { fmt.Fprintln(os.Stderr, stage) },
	}
	job.Limits.Upright = job.Limits.Upright || f.Rotation != nil || f.Mirror != nil
	if kit, ok := config.Kits[f.Preset]; ok {
		job.Start = job.Limits.StartWithin(kit.Start, kit.Low, kit.High)
	}
	if f.Sim {
		world, _, err := LoadScene(f.Scene, sim.Room)
		if err != nil {
			return calibrate.Result{}, err
		}
		settings.Head = config.Default().Head
		stand, err := f.build(simSetup(settings, world), 1)
		if err != nil {
			return calibrate.Result{}, err
		}
		job.Source, job.Driver, job.Clock = stand.Loop.Source, stand.Driver, stand.Clock
		return calibrate.Run(ctx, job)
	}
	device, err := f.openHead(settings)
	if err != nil {
		return calibrate.Result{}, err
	}
	defer func() { _ = device.Close() }()
	source, err := cameras.Opts(settings.Camera).Open(ctx, f.Camera)
	if err != nil {
		return calibrate.Result{}, err
	}
	defer func() { _ = source.Close() }()
	job.Source, job.Driver = camera.Turned(source, settings.Camera.Orientation()), device
	return calibrate.Run(ctx, job)
}
