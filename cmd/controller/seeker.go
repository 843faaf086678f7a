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
	if err := f.checkSaccades(); err != nil {
		return nil, nil, err
	}
	return openPack(cmp.Or(f.Models, usual))
}

func (f *packFlags) checkSaccades() error {
	if n := f.MaxSaccades; n != nil && (*n < 0 || *n > models.SaccadeLimit) {
		return wrongCall{fmt.Errorf("--max-saccades must be from 0 to %d", models.SaccadeLimit)}
	}
	return nil
}

func loadPack(name string) (*models.Pack, error) {
	if err := onnxrt.Load(); err != nil {
		return nil, err
	}
	return builtin.Load(name)
}

func openPack(name string) (*models.Pack, *models.Eye, error) {
	pack, err := loadPack(name)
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

// session is an open pack with a seeker and somewhere to report. While a loop runs,
// it belongs to the loop's goroutine.
type session struct {
	pack       *models.Pack
	eye        *models.Eye
	opts       controller.Opts
	seeker     *controller.Seeker
	out        outlet
	source     events.Source      // of the frames being searched
	remote     *controller.Remote // takes commands from before the loop starts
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
	s := &session{out: outlet{Writer: events.Writer{To: os.Stdout, JSON: f.JSON}}, trace: f.Trace, remote: controller.NewRemote(seeker)}
	s.adopt(seeker)
	defer func() { err = errors.Join(err, s.eye.Close()) }()
	return do(s)
}

// openSeeker opens a pack with the flags' options. The caller closes the seeker's eye.
func (f *searchFlags) openSeeker(name string) (*controller.Seeker, error) {
	pack, err := loadPack(name)
	if err != nil {
		return nil, err
	}
	manifest := pack.Manifest()
	opts := controller.DefaultOpts(&manifest)
	opts.All, opts.Find, opts.Sizes = f.All, f.Find, f.Size
	if f.MaxSaccades != nil {
		opts.MaxSaccades = *f.MaxSaccades
	}
	if _, err := controller.NewSearch(&manifest, opts); err != nil {
		return nil, wrongCall{err}
	}
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, opts)
	if err != nil {
		return nil, builtin.Faulty(name, err)
	}
	return seeker, nil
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
