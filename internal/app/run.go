// Package app does the work of the commands run, search, replay, calibrate and teach.
//
// [Run] has three modes. camera.go joins a source, a head and the loop; sim.go and
// synthetic.go score trials. They work in a session (session.go), which prints every
// event, and which the recorder, the server and the watchdog join as plugins.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/rig/laststop"
	"example.org/saccade/internal/server/mqtt"
	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/models/builtin"
)

// RunFlags are those of controller run.
type RunFlags struct {
	Synthetic bool   `group:"Mode" help:"Search the paper's display, made from MNIST's test digits."`
	Sim       bool   `group:"Mode" help:"Find and follow cards with a simulated camera and head. A display's flags show it the paper's display."`
	Camera    string `group:"Mode" placeholder:"SOURCE" help:"Search a device number or path, rpicam, an rtsp(s):// or http(s):// URL, a video or a folder of frames. env:NAME reads it from that variable."`

	SearchFlags
	Duration time.Duration `placeholder:"10s" help:"Stop after this long."`

	TrialFlags `group:"Displays (--synthetic, --sim)"`
	Figure     string `group:"Displays (--synthetic, --sim)" placeholder:"FILE.png" help:"With --synthetic, draw the first trial."`

	SimFlags `group:"Simulator (--sim)"`
	Motion   string        `group:"Simulator (--sim)" enum:"still,swing,wander" default:"still" placeholder:"HOW" help:"How the target moves: still, swing or wander."`
	Follow   time.Duration `group:"Simulator (--sim)" placeholder:"5s" help:"Follow each find for this long, and report that. It is 5s for a target that moves."`

	HeadFlags `group:"Rig (--camera, --sim)"`
	Eye       bool `group:"Rig (--camera, --sim)" default:"true" help:"With --eye=false every saccade is a move of the head."`
	Resume    bool `group:"Rig (--camera, --sim)" help:"End a stop that an earlier run was left in."`

	Listen      string    `group:"Dashboard and MQTT" placeholder:"ADDR" help:"Serve the dashboard and its API at a PORT on this computer, or with a token at HOST:PORT."`
	TeachEffort float64   `group:"Dashboard and MQTT" default:"1" placeholder:"TIMES" help:"The --effort for targets that are taught in the dashboard (1)."`
	MQTT        string    `group:"Dashboard and MQTT" name:"mqtt" placeholder:"URL" help:"Report to the broker at mqtt://[USER[:PASSWORD]@]HOST[:PORT], and take its commands. env:NAME reads the URL from that variable."`
	MQTTName    mqtt.Name `group:"Dashboard and MQTT" name:"mqtt-name" placeholder:"NAME" help:"This rig's name in the topics (the host's, with a digest)."`

	Record      string      `group:"Recording (--camera, --sim)" placeholder:"DIR" help:"Record the run in a new folder, for controller replay."`
	RecordLimit record.Size `group:"Recording (--camera, --sim)" placeholder:"2GB" help:"Stop recording at this size. The run goes on."`

	ExpectFlags `group:"Checks (--camera)"`
}

// Watched reports whether someone may be watching, so that the run should keep real time and go on until it is stopped.
func (f *RunFlags) Watched() bool { return f.Listen != "" || f.MQTT != "" }

// Job is one run, with flags that have been checked.
type Job struct {
	RunFlags
	ShowDisplay bool // a display's flag was given, so --sim shows the paper's display
	Endless     bool // the trials go on until the run is stopped
	// DrawFigure writes --figure.
	DrawFigure func(*controller.Seeker, display.Trial) error
	// Plugins join the run after those that the flags ask for.
	Plugins []*Plugin

	settings config.Config
	demo     *demo.Demo // of a watched --synthetic
}

// Run opens the pack and the plugins, and only then any device.
func Run(ctx context.Context, j Job) (err error) {
	if j.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.Duration)
		defer cancel()
	}
	if j.Camera == "" {
		go func() { _, _ = mnist.Test() }() // unpacks while the networks load; its user sees any error
	}
	mode, usualPack := j.runCamera, builtin.Digits
	if j.Synthetic {
		mode, usualPack = j.runSynthetic, builtin.Clutter
	} else if j.Sim {
		mode = j.runSim
	}
	seeker, err := j.OpenSeeker(usualPack)
	if err != nil {
		return err
	}
	s := newSession(seeker, j.JSON)
	defer func() { err = errors.Join(err, s.close()) }()
	s.remote = &laststop.Remote{Remote: controller.NewRemote(seeker)}
	if j.settings, err = config.Load(j.Config); err != nil {
		return err
	}
	for _, prepare := range []func(*session) error{j.recallStop, j.addRecorder, j.addServer, j.addWatchdog} {
		if err := prepare(s); err != nil {
			return err
		}
	}
	s.plugins = append(s.plugins, j.Plugins...)
	return mode(ctx, s)
}

// recallStop starts a rig stopped if it was left so. A rig is named by its head, whatever camera is on that.
func (j *Job) recallStop(s *session) error {
	var rig string
	switch {
	case j.HasHead():
		rig = j.Actuator.Place(j.settings.Settings)
	case !j.Watched() || j.Synthetic: // nothing real moves, and nobody can stop or resume it
		return nil
	case j.Sim:
		rig = fmt.Sprint("sim ", j.Seed)
	default:
		rig = "camera " + j.Camera
	}
	folder, err := userFile("stopped")
	if err != nil {
		return fmt.Errorf("a stop needs a folder to be remembered in; name one in SACCADE_HOME: %w", err)
	}
	since, err := s.remote.Recall(folder, rig)
	if err != nil || since.IsZero() {
		return err
	}
	if j.Resume {
		return s.remote.Send(controller.Command{Kind: controller.Resume})
	}
	cli.Note("the rig was stopped at " + since.Format(time.DateTime) + ", and starts stopped; resume it in the dashboard, over MQTT or with --resume")
	return nil
}

// userFile returns a path in the user's own folder of settings.
func userFile(name string) (string, error) {
	if home := os.Getenv("SACCADE_HOME"); home != "" { // as for a service, which has no user's folder
		return filepath.Abs(filepath.Join(home, name))
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "saccade", name), err
}
