package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/app/watchdog"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/rig/laststop"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/models"
)

// session is a seeker, and the places where its events go. While a loop runs, it
// belongs to the loop's goroutine.
type session struct {
	seeker  *controller.Seeker
	source  events.Source    // of the frames being searched
	remote  *laststop.Remote // takes commands from before the loop starts
	plugins []*Plugin
	stdout  events.Writer
	news    *monitor.News // unless nil, keeps what comes with every frame from being printed
}

// newSession takes over a seeker from controller.OpenSeeker.
func newSession(seeker *controller.Seeker, json bool) *session {
	return &session{seeker: seeker, stdout: events.Writer{To: os.Stdout, JSON: json}}
}

// adopt makes a seeker the session's, and closes the one before.
func (s *session) adopt(seeker *controller.Seeker) {
	if seeker != nil && seeker != s.seeker {
		_ = s.seeker.Eye().Close() // nothing depends on it any more
		s.seeker = seeker
	}
}

// close comes after the last event.
func (s *session) close() (err error) {
	for _, p := range slices.Backward(s.plugins) {
		if p.Close != nil {
			err = errors.Join(err, p.Close())
		}
	}
	return errors.Join(err, s.seeker.Eye().Close())
}

// printing says how a mode reports its loop's events.
type printing struct {
	result    func(controller.Result) error
	fault     func(error)
	sightings bool // whether they are printed
}

// runLoop attaches the printing and the plugins to a loop, and runs it.
func (s *session) runLoop(ctx context.Context, loop *controller.Loop, how printing) error {
	if loop.Remote == nil && s.remote != nil { // a replay has none
		loop.Remote = s.remote.Remote
	}
	loop.Observers = append(loop.Observers, func(step *controller.Step) error { return s.printStep(step, how) })
	for _, p := range s.plugins {
		if p.Attach == nil {
			continue
		}
		if err := p.Attach(loop); err != nil {
			return err
		}
	}
	return loop.Run(ctx)
}

// printStep turns a step's events into the program's.
func (s *session) printStep(step *controller.Step, how printing) (err error) {
	for _, c := range step.Commands {
		s.adopt(c.Seeker)
	}
	s.adopt(step.Seeker)
	for _, e := range step.Events {
		switch e := e.(type) {
		case *controller.Fixation:
			err = s.printFixation(step.Frame.Seq, *e)
		case *controller.Result:
			err = how.result(*e)
		case *controller.Sighting:
			if how.sightings {
				err = s.print(events.NewSighting(s.source.Name, e))
			}
		case *controller.Fault:
			how.fault(e.Err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// printFixation is for --trace.
func (s *session) printFixation(frame uint64, x controller.Fixation) error {
	if !s.seeker.Trace || x.Following {
		return nil
	}
	return s.print(events.NewFixation(s.source.Name, frame, x))
}

// print is where every event goes: to the plugins, then to stdout. People get faults on stderr instead.
func (s *session) print(e events.Event) error {
	for _, p := range s.plugins {
		if p.Event != nil {
			p.Event(e)
		}
	}
	if _, fault := e.(events.Fault); fault && !s.stdout.JSON || s.news != nil && !s.news.Is(e) {
		return nil
	}
	return s.stdout.Write(e)
}

func (s *session) manifest() *models.Manifest { return s.seeker.Eye().Manifest() }

func (s *session) printResult(r controller.Result) (err error) {
	for _, answer := range events.Answers(s.source, r) {
		err = cmp.Or(err, s.print(answer))
	}
	return err
}

// fault reports a problem on stderr, and to programs as an event.
func (s *session) fault(err error) {
	cli.Complain(err)
	_ = s.print(events.NewFault(err)) // it has been said on stderr
}

// Plugin takes part in a run, as the recorder and the server do. Attach and Event are
// called on the loop's goroutine. Any of the three may be nil.
type Plugin struct {
	// Attach is given the loop, fully wired and with its Remote, just before it runs.
	Attach func(*controller.Loop) error
	// Event is told of every event, printed or not. It must not wait.
	Event func(events.Event)
	Close func() error
}

const usualRecordLimit = 2 * record.GB

// addRecorder makes the folder at once, so that a fault in it costs no run. Recording starts with the loop.
func (j *Job) addRecorder(s *session) error {
	if j.Record == "" {
		return nil
	}
	folder, err := record.NewFolder(j.Record)
	if err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	plugin := new(Plugin)
	plugin.Attach = func(loop *controller.Loop) error {
		recorder, err := record.Start(folder, loop, record.Opts{
			Source: s.source.Name, Limit: cmp.Or(j.RecordLimit, usualRecordLimit), Trouble: s.fault,
			Live: j.RealTime || !j.Sim && loop.Pace != nil, // only a live camera has a deadline
		})
		if err != nil {
			return fmt.Errorf("--record: %w", err)
		}
		plugin.Event = recorder.Event
		plugin.Close = func() error {
			if err := recorder.Close(); err != nil {
				return fmt.Errorf("the recording is incomplete: %w", err)
			}
			return nil
		}
		return nil
	}
	s.plugins = append(s.plugins, plugin)
	return nil
}

// addWatchdog reports to systemd, if that is listening.
func (j *Job) addWatchdog(s *session) error {
	dog, err := watchdog.New()
	if dog == nil {
		return err
	}
	if j.demo != nil { // which, unlike a camera, gives no frames while it is paused
		dog.Idle = func() bool { return j.demo.Hold() != "" }
	}
	s.plugins = append(s.plugins, &Plugin{Attach: dog.Attach, Close: dog.Close})
	return nil
}
