package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.org/saccade/controller"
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

// readsDigits refuses, with a remedy, a pack for which trials with digits would mean nothing.
func readsDigits(m *models.Manifest, remedy string) error {
	if slices.Equal(slices.Sorted(slices.Values(m.Labels)), strings.Split("0123456789", "")) {
		return nil
	}
	return fmt.Errorf("pack %s does not read the ten digits; %s", m.Name, remedy)
}
