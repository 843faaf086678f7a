package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models/builtin"
)

type runCommand struct {
	Synthetic bool   `group:"Mode" help:"Search the paper's display, made from MNIST's test digits."`
	Sim       bool   `group:"Mode" help:"Find and follow cards with a simulated camera and head. A display's flags show it the paper's display."`
	Camera    string `group:"Mode" placeholder:"SOURCE" help:"Search a device number or path, rpicam, an rtsp(s):// or http(s):// URL, a video or a folder of frames. env:NAME reads it from that variable."`

	searchFlags
	Duration time.Duration `placeholder:"10s" help:"Stop after this long."`

	trialFlags `group:"Displays (--synthetic, --sim)"`
	Figure     string `group:"Displays (--synthetic, --sim)" placeholder:"FILE.png" help:"With --synthetic, draw the first trial."`

	simFlags `group:"Simulator (--sim)"`
	Motion   string        `group:"Simulator (--sim)" enum:"still,swing,wander" default:"still" placeholder:"HOW" help:"How the target moves: still, swing or wander."`
	Follow   time.Duration `group:"Simulator (--sim)" placeholder:"5s" help:"Follow each find for this long, and report that. It is 5s for a target that moves."`

	headFlags `group:"Rig (--camera, --sim)"`
	Eye       bool `group:"Rig (--camera, --sim)" default:"true" help:"With --eye=false every saccade is a move of the head."`
	Resume    bool `group:"Rig (--camera, --sim)" help:"End a stop that an earlier run was left in."`

	linkFlags `group:"Dashboard and MQTT"`

	recordFlags `group:"Recording (--camera, --sim)"`

	expectFlags `group:"Checks (--camera)"`

	displayFlagGiven bool
	endless          bool       // a linked run of trials, without --trials
	demo             *demo.Demo // a linked --synthetic
}

var displayFlagNames = []string{"contrast", "eccentricity", "targets", "lens"}

// ownFlags lists, for each mode, its flags that not every mode takes.
var ownFlags = map[string][]string{
	"synthetic": append([]string{"trials", "absent", "seed", "figure"}, displayFlagNames...),
	"sim":       append([]string{"trials", "absent", "seed", "scene", "target", "fault", "real-time", "motion", "follow", "config", "eye", "resume", "record", "record-limit"}, displayFlagNames...),
	"camera":    {"actuator", "config", "eye", "resume", "expect", "update", "record", "record-limit"},
}

func (c *runCommand) Run(ctx context.Context, line *kong.Context) error {
	mode, err := c.mode(line)
	if err != nil {
		return wrongCall{err}
	}
	if c.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Duration)
		defer cancel()
	}
	if mode != "camera" {
		go func() { _, _ = mnist.Test() }() // unpacks while the networks load; its user sees any error
	}
	run := map[string]func(context.Context, *session) error{"synthetic": c.synthetic, "sim": c.simulate, "camera": c.live}[mode]
	return c.withSession(map[bool]string{false: builtin.Digits, true: builtin.Clutter}[c.Synthetic], func(s *session) error {
		return s.attended(ctx, run, c.attendants()...)
	})
}

// mode returns the one mode that is asked for. It refuses flags that the mode
// would ignore.
func (c *runCommand) mode(line *kong.Context) (string, error) {
	var modes, given []string
	for mode, on := range map[string]bool{"synthetic": c.Synthetic, "sim": c.Sim, "camera": c.Camera != ""} {
		if on {
			modes = append(modes, mode)
		}
	}
	for _, step := range line.Path {
		if step.Flag != nil {
			given = append(given, step.Flag.Name)
		}
	}
	if len(modes) != 1 {
		return "", errors.New("give a command, or one of --synthetic, --sim and --camera SOURCE")
	}
	restricted := slices.Concat(ownFlags["synthetic"], ownFlags["sim"], ownFlags["camera"])
	for _, name := range given {
		if slices.Contains(restricted, name) && !slices.Contains(ownFlags[modes[0]], name) {
			return "", fmt.Errorf("--%s does not apply to --%s", name, modes[0])
		}
		c.displayFlagGiven = c.displayFlagGiven || slices.Contains(displayFlagNames, name)
	}
	switch c.endless = c.linked() && !slices.Contains(given, "trials"); {
	case c.Listen == "" && slices.Contains(given, "listen") || c.MQTT == "" && slices.Contains(given, "mqtt"):
		return "", errors.New("--listen and --mqtt need an address")
	case c.Listen == "" && slices.Contains(given, "teach-effort"):
		return "", errors.New("--teach-effort needs --listen")
	case c.MQTT == "" && c.MQTTName != "":
		return "", errors.New("--mqtt-name needs --mqtt")
	case !(c.TeachEffort >= 0.01 && c.TeachEffort <= 100):
		return "", errors.New("--teach-effort must be from 0.01 to 100")
	case c.Duration < 0 || c.Follow < 0:
		return "", errors.New("--duration and --follow must not be negative")
	case c.Camera != "" && !c.Eye && !c.hasHead():
		return "", errors.New("--eye=false needs a head; name one with --actuator")
	}
	return modes[0], c.check()
}

// ended reports whether err only says that ctx did, which is how a run is stopped.
func ended(ctx context.Context, err error) bool { return ctx.Err() != nil && errors.Is(err, ctx.Err()) }

// trials returns how many to run, or 0 for no end.
func (c *runCommand) trials() int { return map[bool]int{false: c.Trials}[c.endless] }

// cutShort is interrupted, for trials that would have had an end of their own.
func (c *runCommand) cutShort(ctx context.Context) error {
	return map[bool]error{false: interrupted(ctx)}[c.endless]
}

// interrupted returns ctx's error if a signal ended it, rather than --duration.
func interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return nil
}
