package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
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
	trace   bool
	news    *monitor.News // unless nil, keeps what comes with every frame from being printed
}

// newSession takes over a seeker from controller.OpenSeeker.
func newSession(seeker *controller.Seeker, json, trace bool) *session {
	s := &session{stdout: events.Writer{To: os.Stdout, JSON: json}, trace: trace}
	s.adopt(seeker)
	return s
}

// adopt makes a seeker the session's, and closes the one before.
func (s *session) adopt(seeker *controller.Seeker) {
	if s.seeker != nil {
		_ = s.seeker.Eye().Close() // nothing depends on it any more
	}
	s.seeker = seeker
	if s.trace {
		// A broken stdout shows at the answer, which follows.
		seeker.Trace = func(x controller.Fixation) { _ = s.print(events.NewFixation(s.source.Name, x)) }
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

// runLoop attaches the plugins to a loop, and runs it.
func (s *session) runLoop(ctx context.Context, loop *controller.Loop) error {
	if loop.Remote == nil && s.remote != nil { // a replay has none
		loop.Remote = s.remote.Remote
	}
	loop.Observers = append(loop.Observers, controller.Observer{Seeker: s.adopt})
	for _, p := range s.plugins {
		if err := p.Attach(loop); err != nil {
			return err
		}
	}
	return loop.Run(ctx)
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

// answers returns the events of a result.
func (s *session) answers(r controller.Result) []events.Answer {
	return events.Answers(s.source, s.manifest(), r)
}

func (s *session) printResult(r controller.Result) (err error) {
	for _, answer := range s.answers(r) {
		err = cmp.Or(err, s.print(answer))
	}
	return err
}

// sighting returns a function that prints a followed target's events of one kind.
func (s *session) sighting(kind string) func(controller.Sighting) error {
	return func(seen controller.Sighting) error {
		return s.print(events.NewSighting(kind, s.source.Name, s.manifest(), seen))
	}
}

// fault reports a problem on stderr, and to programs as an event.
func (s *session) fault(err error) {
	cli.Complain(err)
	_ = s.print(events.NewFault(err)) // it has been said on stderr
}
