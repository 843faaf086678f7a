// Controller finds and reads a target by moving a foveated eye, and a pan-tilt
// head if there is one. Run it with --help.
//
// This package has the commands, their flags and the checks of those. The work is done in
// internal/app, which also has the flags that it reads, and in internal/measure.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/process/crash"
)

const description = `Saccade finds and reads a target with a foveated eye and a pan-tilt head.

  controller --synthetic        the paper's display
  controller --sim              a simulated rig
  controller --camera SOURCE    the live loop

These three are "controller run"; see "controller run --help".`

type commandLine struct {
	Run       runCommand       `cmd:"" default:"withargs" help:"Run searches on synthetic displays, a simulated rig or a camera."`
	Search    searchCommand    `cmd:"" help:"Search pictures, folders and videos, each picture on its own."`
	Replay    replayCommand    `cmd:"" help:"Run a recording through the loop again, and compare the decisions."`
	Doctor    doctorCommand    `cmd:"" help:"Check the runtime, the camera, the head and the power, and give remedies."`
	Calibrate calibrateCommand `cmd:"" help:"Measure how the head moves the camera, and write that to the rig's file."`
	Release   releaseCommand   `cmd:"" help:"Stop driving the head, as after a kill."`
	Eval      evalCommand      `cmd:"" help:"Measure accuracy by contrast, eccentricity and number of saccades."`
	Train     trainCommand     `cmd:"" help:"Train a pack."`
	Teach     teachCommand     `cmd:"" help:"Make a pack that finds your own targets, from a few pictures."`
	Display   displayCommand   `cmd:"" help:"Show displays in a browser, print cards, or write pictures."`
	Bench     benchCommand     `cmd:"" help:"Time fixations and searches against their baselines."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
	Complete  completeCommand  `cmd:"" hidden:"" passthrough:""`
}

// grace is how long a command has to wind up after a signal. It may be stuck in a
// write to a full pipe.
const grace = 5 * time.Second

func main() {
	crash.Prepare()
	os.Exit(run(cli.TakeArguments()))
}

func run(args []string) int {
	// These signals end ctx instead of the process, so that the servos are
	// released. Ignoring SIGPIPE turns a closed stdout into an error.
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGABRT}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	signal.Ignore(syscall.SIGPIPE)
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		os.Exit(cli.ExitFailed)
	})

	command, err := cli.Parse[commandLine](args, kong.Name("controller"), kong.Description(description), kong.BindTo(ctx, (*context.Context)(nil)))
	if err != nil {
		return cli.Report(cli.Usage(err))
	}
	return cli.Report(command.Run())
}

// version is set by the linker in a package or an installed program.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo()
	_, err := fmt.Println("controller", cmp.Or(version, info.Main.Version), info.GoVersion, runtime.GOOS+"/"+runtime.GOARCH)
	return err
}

// completeCommand answers the shells' scripts in scripts/packaging.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

func (c *completeCommand) Run(line *kong.Context) error {
	return cli.Complete(os.Stdout, line.Model.Node, c.Words)
}
