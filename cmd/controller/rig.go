package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/internal/app"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/rig/doctor"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/models/builtin"
)

type calibrateCommand struct{ app.CalibrateFlags }

func (c *calibrateCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return cli.Usage(err)
	}
	return app.Calibrate(ctx, c.CalibrateFlags)
}

func (c *calibrateCommand) check() error {
	kit, named := config.Kits[c.Preset]
	if named && !c.HasHead() && !c.Sim {
		_ = c.Actuator.UnmarshalText([]byte(kit.Head)) // each is a head's name
	}
	switch {
	case c.Config == "":
		return errors.New("name the file for the result with --config")
	case c.Sim && (c.Camera != "" || c.HasHead()), !c.Sim && (c.Camera == "" || !c.HasHead()):
		return errors.New("give either --sim, or --camera with --actuator or --preset")
	case !c.Sim && (c.Scene != "" || c.Target != "" || c.Fault != nil || c.RealTime):
		return errors.New("--scene, --target, --fault and --real-time apply only to --sim")
	case c.Target != "":
		return errors.New("--target applies only to controller --sim")
	case !c.Sim && named && kit.Head != c.Actuator.Kind():
		return fmt.Errorf("the %s kit's head is %s, not %s", c.Preset, kit.Head, c.Actuator.Kind())
	}
	return nil
}

type releaseCommand struct{ app.HeadFlags }

func (c *releaseCommand) Run() error {
	settings, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	if !c.HasHead() {
		_ = c.Actuator.UnmarshalText([]byte(settings.Calibration.Head)) // stays none unless that names a head
	}
	if !c.HasHead() {
		return cli.Usagef("name the head with --actuator")
	}
	if err = heads.Release(c.Actuator, settings.Settings, settings.Head.Opts().MaxSpeed); err == nil {
		_, err = fmt.Println("released", events.Printable(c.Actuator.String()))
	}
	return err
}

type doctorCommand struct {
	Camera string `placeholder:"SOURCE" help:"The camera to try."`
	app.HeadFlags
	JSON bool `help:"Write one JSON event a line."`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	var verdict error
	patient := doctor.Patient{Config: c.Config, Camera: c.Camera, Head: c.Actuator, Machine: doctor.ThisMachine, Runtime: func() error {
		_, err := app.TryPack(builtin.Digits)
		return err
	}}
	err := doctor.Examine(ctx, patient, func(f doctor.Finding) error {
		if f.Status == doctor.Failed {
			verdict = cli.ErrReported
		}
		return events.Writer{To: os.Stdout, JSON: c.JSON}.Write(f)
	})
	if err != nil {
		return err
	}
	return verdict
}
