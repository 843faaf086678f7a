package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

// packFlags choose the networks.
type packFlags struct {
	Models      string `placeholder:"NAME|DIR" help:"The pack: digits, clutter, reference or a folder. The default is clutter for the paper's display, else digits."`
	MaxSaccades *int   `placeholder:"N" help:"The most saccades in a search. The pack sets the default; for digits it follows from the picture."`
	JSON        bool   `help:"Write one JSON event a line."`
}

// open loads the pack and tries its networks.
func (f *packFlags) open(usual string) (*models.Pack, *models.Eye, error) {
	if n := f.MaxSaccades; n != nil && (*n < 0 || *n > models.SaccadeLimit) {
		return nil, nil, wrongCall{fmt.Errorf("--max-saccades must be from 0 to %d", models.SaccadeLimit)}
	}
	return openPack(cmp.Or(f.Models, usual))
}

func openPack(name string) (*models.Pack, *models.Eye, error) {
	if err := onnxrt.Load(); err != nil {
		return nil, nil, err
	}
	pack, err := builtin.Load(name)
	if err != nil {
		return nil, nil, err
	}
	eye, err := pack.Open(onnxrt.Open)
	if err != nil {
		return nil, nil, builtin.Faulty(name, err)
	}
	return pack, eye, nil
}

// searchFlags are those of every command that reports answers.
type searchFlags struct {
	packFlags
	All   bool             `help:"Report every target, not only the likeliest."`
	Find  string           `placeholder:"LABEL" help:"Look for one label among others."`
	Size  controller.Sizes `placeholder:"MIN:MAX" help:"Look only for targets of these heights in pixels, which is quicker. Either may be left out (16 to the whole picture)."`
	Trace bool             `help:"Report each fixation, with both accuracies and the gain."`
}

// session is an open pack with a seeker and somewhere to report.
type session struct {
	pack   *models.Pack
	eye    *models.Eye
	opts   controller.Opts
	seeker *controller.Seeker
	out    events.Writer
	source events.Source // of the frames being searched
}

// withSession runs do in a session that it then closes.
func (f *searchFlags) withSession(usualPack string, do func(*session) error) (err error) {
	s := &session{out: events.Writer{To: os.Stdout, JSON: f.JSON}}
	if s.pack, s.eye, err = f.open(usualPack); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.eye.Close()) }()
	s.opts = controller.DefaultOpts(s.eye.Manifest())
	s.opts.All, s.opts.Find, s.opts.Sizes = f.All, f.Find, f.Size
	if f.MaxSaccades != nil {
		s.opts.MaxSaccades = *f.MaxSaccades
	}
	if s.seeker, err = controller.NewSeeker(s.eye, s.opts); err != nil {
		return wrongCall{err}
	}
	if f.Trace {
		// A broken stdout shows at the answer, which follows.
		s.seeker.Trace = func(x controller.Fixation) { _ = s.out.Write(events.NewFixation(s.source.Name, x)) }
	}
	return do(s)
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
	if s.out.JSON {
		_ = s.out.Write(events.NewFault(err)) // it has been said on stderr
	}
}
