package main

import (
	"cmp"
	"errors"
	"os"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/laststop"
	"example.org/saccade/models"
)

// session is an open pack with a seeker and somewhere to report. While a loop runs,
// it belongs to the loop's goroutine.
type session struct {
	pack       *models.Pack
	eye        *models.Eye
	opts       controller.Opts
	seeker     *controller.Seeker
	out        outlet
	source     events.Source    // of the frames being searched
	remote     *laststop.Remote // takes commands from before the loop starts
	attendants []attendant
	trace      bool
}

// withSession runs do in a session that it then closes.
func (f *searchFlags) withSession(usualPack string, do func(*session) error) (err error) {
	if err := f.checkSaccades(); err != nil {
		return err
	}
	seeker, err := f.openSeeker(cmp.Or(f.Models, usualPack))
	if err != nil {
		return err
	}
	s := &session{out: outlet{Writer: events.Writer{To: os.Stdout, JSON: f.JSON}}, trace: f.Trace, remote: &laststop.Remote{Remote: controller.NewRemote(seeker)}}
	s.adopt(seeker)
	defer func() { err = errors.Join(err, s.eye.Close()) }()
	return do(s)
}

// adopt makes a seeker from OpenSeeker the session's, and closes the one before.
func (s *session) adopt(seeker *controller.Seeker) {
	if s.eye != nil {
		_ = s.eye.Close() // nothing depends on it any more
	}
	if s.pack, s.eye, s.opts, s.seeker = seeker.Pack(), seeker.Eye(), seeker.Opts(), seeker; s.trace {
		// A broken stdout shows at the answer, which follows.
		seeker.Trace = func(x controller.Fixation) { _ = s.out.Write(events.NewFixation(s.source.Name, x)) }
	}
}

// answers returns the events of a result.
func (s *session) answers(r controller.Result) []events.Answer {
	return events.Answers(s.source, s.eye.Manifest(), r)
}

func (s *session) write(r controller.Result) (err error) {
	for _, answer := range s.answers(r) {
		err = cmp.Or(err, s.out.Write(answer))
	}
	return err
}

// sighting returns a function that writes a followed target's events of one kind.
func (s *session) sighting(kind string) func(controller.Sighting) error {
	return func(seen controller.Sighting) error {
		return s.out.Write(events.NewSighting(kind, s.source.Name, s.eye.Manifest(), seen))
	}
}

// fault reports a problem on stderr, and to programs as an event.
func (s *session) fault(err error) {
	complain(err)
	_ = s.out.Write(events.NewFault(err)) // it has been said on stderr
}
