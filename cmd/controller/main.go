// Controller finds and reads a target by moving a foveated eye, and a pan-tilt
// head if there is one. Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/events"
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

// Exit codes.
const (
	exitFailed    = 1
	exitWrongCall = 2
	exitNoReader  = 128 + int(syscall.SIGPIPE) // as a shell reports of other programs
)

// wrongCall is an error in the command line that shows only once a command runs.
type wrongCall struct{ error }

func (w wrongCall) Unwrap() error { return w.error }

// errReported ends a run whose faults have each been printed already.
var errReported = errors.New("reported")

func main() {
	crash.Prepare()
	os.Exit(run(takeArguments()))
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
		os.Exit(exitFailed)
	})

	err := execute(ctx, args)
	code := report(err)
	if noReader(err) != nil {
		return exitNoReader
	}
	return code
}

func execute(ctx context.Context, args []string) error {
	command, err := parseDiscreetly(args, func(args []string) (*kong.Context, error) {
		return kong.Must(&commandLine{}, kong.Name("controller"), kong.Description(description), verbatim, kong.BindTo(ctx, (*context.Context)(nil))).Parse(args)
	})
	if err == nil {
		err = readVariables(command)
	}
	if err != nil {
		return wrongCall{err}
	}
	return command.Run()
}

// report says how a command has ended, and returns its exit code.
func report(err error) int {
	if wrong, ok := errors.AsType[wrongCall](err); ok {
		complain(fmt.Errorf("%w; see controller --help", wrong))
		return exitWrongCall
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		complain(errors.New("interrupted"))
	case !errors.Is(err, errReported):
		complain(err)
	}
	return exitFailed
}

// noReader returns the failed write in err, if stdout is a pipe that has been closed, as by head.
func noReader(err error) error {
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE) {
		return write
	}
	return nil
}

// complain prints an error as one line. That stdout's reader has had enough is no
// complaint, but any error that is joined to it is.
func complain(err error) {
	causes := strings.Split(err.Error(), "\n")
	if write := noReader(err); write != nil {
		causes = slices.DeleteFunc(causes, func(cause string) bool { return strings.Contains(cause, write.Error()) })
	}
	if len(causes) > 0 {
		fmt.Fprintln(os.Stderr, "controller:", events.Printable(strings.Join(causes, "; ")))
	}
}
