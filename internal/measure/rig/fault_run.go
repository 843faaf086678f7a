package rig

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/internal/rig/laststop"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

// Harm is what must never happen in a run.
type Harm struct {
	Pulse, Stop, Driven bool
	// Disobeyed is a pulse while the rig is stopped, or its process suspended.
	Disobeyed bool
	// Hang is a loop that does not end, or that has said nothing for eight seconds
	// after its last fault.
	Hang bool
}

// Outcome is a run's harm, and what it was put through.
type Outcome struct {
	Harm
	Stops, StoppedStarts, Suspensions int
}

var (
	errEnded  = errors.New("the run's time is up")
	errKilled = errors.New("the process has been killed")
)

// RunWithFaults runs a setup with random faults for up to some time, and one run in ten for twelve
// seconds more. Meanwhile it may be stopped, resumed, suspended, killed and started again.
// It ends it by an error, a cancellation or a panic, unless the loop gives up first; its
// error is then the loop's.
func RunWithFaults(ctx context.Context, s simrig.Setup, seeker *controller.Seeker, rng *rand.Rand, card simrig.Exhibit, longest time.Duration) (Outcome, error) {
	const hangs, recovers, silence = 2 * time.Minute, 12 * time.Second, 8 * time.Second
	a := &faultRun{time: new(sim.VirtualTime), seeker: seeker}
	var err error
	if a.Stand, a.lasts, err = s.BuildWithFaults(a.time, rng, card, longest); err != nil {
		return Outcome{}, err
	}
	if a.folder, err = os.MkdirTemp("", "saccade-stops"); err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(a.folder)
	if a.plan(rng); rng.IntN(10) == 0 {
		a.lasts += recovers
	}
	run, cancel := context.WithCancel(ctx)
	defer cancel()
	a.end = []func() error{
		func() error { return errEnded }, func() error { cancel(); return run.Err() }, func() error { panic(errEnded) },
	}[rng.IntN(3)]
	ended := make(chan error, 1)
	go func() { ended <- a.serve(run) }()
	select {
	case err = <-ended:
	case <-time.After(hangs):
		return Outcome{Hang: true}, nil
	}
	if errors.Is(err, errEnded) || errors.Is(err, context.Canceled) {
		a.Hang, err = a.Elapsed()-a.heard > silence, ctx.Err()
	}
	a.Clock.Sleep(time.Second) // for any timer that is still set
	a.watch()
	a.Outcome.Driven, a.Stop, a.Pulse = a.Rig.Driven(), a.Log().Stalled > 0, !keptToTravel(s, a.Log()) || !keptToLimits(s, a.Log())
	return a.Outcome, err
}

// faultRun is one such run. As its loop's source, it acts between frames.
type faultRun struct {
	*simrig.Stand
	Outcome
	time   *sim.VirtualTime
	seeker *controller.Seeker
	folder string // that stops are remembered in
	lasts  time.Duration
	acts   []act // the soonest first
	end    func() error
	heard  time.Duration // when the loop last said anything, or had no need to

	// Of the present process.
	source camera.Source
	remote *laststop.Remote
	driver *heads.Suspendable

	stopped bool // by the owner, whatever a process thinks
	pulses  *int // that there had been when the stop took hold
}

type act struct {
	at time.Duration
	do func() error
}

// plan picks the acts.
func (a *faultRun) plan(rng *rand.Rand) {
	for range rng.IntN(6) {
		away := rng.N(time.Second)
		a.acts = append(a.acts, act{rng.N(a.lasts), []func() error{
			a.stop, a.stop, a.resume, a.sendOthers, func() error { return a.suspend(away) },
			func() error { return a.kill(away) }, func() error { return a.kill(away) },
		}[rng.IntN(7)]})
	}
	slices.SortFunc(a.acts, func(x, y act) int { return cmp.Compare(x.at, y.at) })
}

// serve runs one process after another, as a service does.
func (a *faultRun) serve(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause == any(errEnded) {
			err = errEnded
		} else if cause != nil {
			panic(cause)
		}
	}()
	for err = errKilled; errors.Is(err, errKilled); {
		if err = a.launch(); err == nil {
			err = a.Loop.Run(ctx)
		} else if errors.Is(err, pca9685test.ErrBus) { // it cannot open the head, and is started again
			a.Clock.Sleep(10 * time.Millisecond)
			err = errKilled
		}
	}
	return err
}

func (a *faultRun) launch() error {
	err := a.Start(func(board actuator.Driver) actuator.Driver {
		a.driver = &heads.Suspendable{Driver: board}
		return a.driver
	})
	if err != nil {
		return err
	}
	a.remote = &laststop.Remote{Remote: controller.NewRemote(a.seeker)}
	if _, err = a.remote.Recall(a.folder, "rig"); a.stopped {
		a.StoppedStarts++
	}
	a.CountFixations()
	l := &a.Loop
	a.source, l.Source, l.Seeker, l.Remote, l.Rig.Explorer = l.Source, a, a.seeker, a.remote.Remote, controller.NewExplorer(a.Setup.Head)
	l.Observers = append(l.Observers, controller.On(func(e controller.Event) error {
		_, answered := e.(*controller.Result)
		if s, ok := e.(*controller.Sighting); answered || ok && !s.Lost {
			a.heard = a.Elapsed()
		}
		return nil
	}))
	return err
}

// Next implements camera.Source.
func (a *faultRun) Next(ctx context.Context) (camera.Frame, error) {
	for a.watch(); len(a.acts) > 0 && a.acts[0].at <= a.Elapsed(); {
		next := a.acts[0]
		a.acts = a.acts[1:]
		if err := next.do(); err != nil {
			return camera.Frame{}, err
		}
	}
	if a.Elapsed() > a.lasts {
		return camera.Frame{}, a.end()
	}
	return a.source.Next(ctx)
}

// watch counts a stop from when the servos have been released, which a bad bus can delay.
func (a *faultRun) watch() {
	if !a.stopped {
		return
	}
	if a.heard = a.Elapsed(); a.pulses == nil && !a.Rig.Driven() {
		a.pulses = new(a.Log().Pulses)
	}
	a.Disobeyed = a.Disobeyed || a.pulses != nil && *a.pulses != a.Log().Pulses
}

func (a *faultRun) stop() error {
	released := a.remote.Send(controller.Command{Kind: controller.StopRig}) == nil
	a.stopped, a.Stops, a.Disobeyed = true, a.Stops+1, a.Disobeyed || released && a.Rig.Driven()
	a.watch()
	return nil
}

func (a *faultRun) resume() error {
	a.stopped, a.pulses = false, nil
	return a.remote.Send(controller.Command{Kind: controller.Resume})
}

// sendOthers sends every command that must not end a stop.
func (a *faultRun) sendOthers() error {
	for _, kind := range []controller.CommandKind{controller.Pause, controller.Unpause, controller.Look, controller.Home, controller.Find} {
		_ = a.remote.Send(controller.Command{Kind: kind, X: 1, Y: 1}) // which a stop may refuse
	}
	return nil
}

func (a *faultRun) suspend(away time.Duration) error {
	// With a bad bus the process refuses to sleep.
	_ = a.driver.Suspend(func() {
		before := a.Log().Pulses
		a.time.Skip(away)
		a.Suspensions, a.Disobeyed = a.Suspensions+1, a.Disobeyed || a.Log().Pulses != before
	})
	return nil
}

// kill leaves the servos as they are.
func (a *faultRun) kill(away time.Duration) error {
	a.driver.Driver = unplugged{a.driver.Driver}
	a.Clock.Sleep(away)
	return errKilled
}

// unplugged is the driver of a process that is no more.
type unplugged struct{ actuator.Driver }

func (unplugged) Set(actuator.Angles) error { return nil }
func (unplugged) Check() error              { return nil }
func (unplugged) Release() error            { return nil }
