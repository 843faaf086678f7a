package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/rig/doctor"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/models/builtin"
)

// headFlags name a head and its settings.
type headFlags struct {
	Actuator heads.Name `placeholder:"HEAD" help:"The head: none, pca9685, pimoroni, pwm or visca://HOST:PORT."`
	Config   string     `placeholder:"FILE" help:"The rig's settings, in TOML."`
}

func (f *headFlags) hasHead() bool { return f.Actuator.Kind() != "none" }

func (f *headFlags) openHead(settings config.Config) (*heads.Device, error) {
	return heads.Open(f.Actuator, settings.Settings, settings.Head.Opts().MaxSpeed)
}

type releaseCommand struct{ headFlags }

func (c *releaseCommand) Run() error {
	settings, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	if !c.hasHead() {
		_ = c.Actuator.UnmarshalText([]byte(settings.Calibration.Head)) // stays none unless that names a head
	}
	if !c.hasHead() {
		return wrongCall{errors.New("name the head with --actuator")}
	}
	if err = heads.Release(c.Actuator, settings.Settings, settings.Head.Opts().MaxSpeed); err == nil {
		_, err = fmt.Println("released", events.Printable(c.Actuator.String()))
	}
	return err
}

type doctorCommand struct {
	Camera string `placeholder:"SOURCE" help:"The camera to try."`
	headFlags
	JSON bool `help:"Write one JSON event a line."`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	var verdict error
	patient := doctor.Patient{Config: c.Config, Camera: c.Camera, Head: c.Actuator, Machine: doctor.ThisMachine, Runtime: func() error {
		_, eye, err := openPack(builtin.Digits)
		if err != nil {
			return err
		}
		return eye.Close()
	}}
	err := doctor.Examine(ctx, patient, func(f doctor.Finding) error {
		if f.Status == doctor.Failed {
			verdict = errReported
		}
		return events.Writer{To: os.Stdout, JSON: c.JSON}.Write(f)
	})
	if err != nil {
		return err
	}
	return verdict
}
