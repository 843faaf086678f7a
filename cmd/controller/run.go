package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/measure/figure"
	"example.org/saccade/internal/sim/display"
)

type runCommand struct{ app.RunFlags }

var displayFlagNames = []string{"contrast", "eccentricity", "targets", "lens"}

// ownFlags lists, for each mode, its flags that not every mode takes.
var ownFlags = map[string][]string{
	"synthetic": append([]string{"trials", "absent", "seed", "figure"}, displayFlagNames...),
	"sim":       append([]string{"trials", "absent", "seed", "scene", "target", "fault", "real-time", "motion", "follow", "config", "eye", "resume", "record", "record-limit"}, displayFlagNames...),
	"camera":    {"actuator", "config", "eye", "resume", "expect", "update", "record", "record-limit"},
}

func (c *runCommand) Run(ctx context.Context, line *kong.Context) error {
	var given []string
	for _, step := range line.Path {
		if step.Flag != nil {
			given = append(given, step.Flag.Name)
		}
	}
	if err := cmp.Or(c.checkMode(given), c.checkValues(given)); err != nil {
		return cli.Usage(err)
	}
	return app.Run(ctx, app.Job{
		RunFlags: c.RunFlags, DrawFigure: c.drawFigure,
		ShowDisplay: slices.ContainsFunc(given, func(name string) bool { return slices.Contains(displayFlagNames, name) }),
		Endless:     c.Watched() && !slices.Contains(given, "trials"),
	})
}

// checkMode wants exactly one mode, and refuses flags that it would ignore.
func (c *runCommand) checkMode(given []string) error {
	var modes []string
	for mode, on := range map[string]bool{"synthetic": c.Synthetic, "sim": c.Sim, "camera": c.Camera != ""} {
		if on {
			modes = append(modes, mode)
		}
	}
	if len(modes) != 1 {
		return errors.New("give a command, or one of --synthetic, --sim and --camera SOURCE")
	}
	restricted := slices.Concat(ownFlags["synthetic"], ownFlags["sim"], ownFlags["camera"])
	for _, name := range given {
		if slices.Contains(restricted, name) && !slices.Contains(ownFlags[modes[0]], name) {
			return fmt.Errorf("--%s does not apply to --%s", name, modes[0])
		}
	}
	return nil
}

func (c *runCommand) checkValues(given []string) error {
	switch {
	case c.Listen == "" && slices.Contains(given, "listen") || c.MQTT == "" && slices.Contains(given, "mqtt"):
		return errors.New("--listen and --mqtt need an address")
	case c.Listen == "" && slices.Contains(given, "teach-effort"):
		return errors.New("--teach-effort needs --listen")
	case c.MQTT == "" && c.MQTTName != "":
		return errors.New("--mqtt-name needs --mqtt")
	case !(c.TeachEffort >= 0.01 && c.TeachEffort <= 100):
		return errors.New("--teach-effort must be from 0.01 to 100")
	case c.Duration < 0 || c.Follow < 0:
		return errors.New("--duration and --follow must not be negative")
	case c.Camera != "" && !c.Eye && !c.HasHead():
		return errors.New("--eye=false needs a head; name one with --actuator")
	case c.Record == "" && c.RecordLimit != 0:
		return errors.New("--record-limit needs --record DIR")
	}
	return c.Check()
}

func (c *runCommand) drawFigure(s *controller.Seeker, trial display.Trial) error {
	if s.Opts().AnySize() {
		return cli.Usagef("--figure draws a search at one scale, as by clutter or reference; for this pack use search --out")
	}
	if !cli.HasExt(c.Figure, ".png") {
		return cli.Usagef("--figure needs a name that ends in .png")
	}
	return figure.File.Write(c.Figure, func(w io.Writer) error { return figure.Trial(w, s.Eye(), s.Opts(), trial) })
}

type searchCommand struct {
	Paths []string `arg:"" name:"path" help:"Pictures, videos, or folders of them."`
	app.SearchFlags
	app.ExpectFlags
	Out string `placeholder:"DIR" help:"Write a copy of each input here, with its answers drawn in."`
}

func (c *searchCommand) Run(ctx context.Context) error {
	return app.Search(ctx, c.Paths, c.Out, c.SearchFlags, c.ExpectFlags)
}

type replayCommand struct{ app.ReplayFlags }

func (c *replayCommand) Run(ctx context.Context) error {
	if c.Out != "" && !cli.HasExt(c.Out, ".mp4") {
		return cli.Usagef("--out must name an .mp4 file")
	}
	return app.Replay(ctx, c.ReplayFlags)
}
