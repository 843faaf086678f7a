package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

// PackFlags choose the networks.
type PackFlags struct {
	Models      string `placeholder:"NAME|DIR" help:"The pack: digits, clutter, reference or a folder. The default is clutter for the paper's display, else digits."`
	MaxSaccades *int   `placeholder:"N" help:"The most saccades in a search. The pack sets the default; for digits it follows from the picture."`
	JSON        bool   `help:"Write one JSON event a line."`
}

// SearchFlags are those of every command that reports answers.
type SearchFlags struct {
	PackFlags
	All   bool             `help:"Report every target, not only the likeliest."`
	Find  string           `placeholder:"LABEL" help:"Look for one label among others."`
	Size  controller.Sizes `placeholder:"MIN:MAX" help:"Look only for targets of these heights in pixels, which is quicker. Either may be left out (16 to the whole picture)."`
	Trace bool             `help:"Report each fixation, with both accuracies and the gain."`
}

// OpenSeeker opens the flags' pack, or else the usual one, with their options.
// The caller closes the seeker's eye.
func (f *SearchFlags) OpenSeeker(usual string) (*controller.Seeker, error) {
	if n := f.MaxSaccades; n != nil && (*n < 0 || *n > models.SaccadeLimit) {
		return nil, cli.Usagef("--max-saccades must be from 0 to %d", models.SaccadeLimit)
	}
	name := cmp.Or(f.Models, usual)
	pack, err := loadPack(name)
	if err != nil {
		return nil, err
	}
	manifest := pack.Manifest()
	opts := controller.DefaultOpts(&manifest)
	opts.All, opts.Find, opts.Sizes = f.All, f.Find, f.Size
	cli.Override(&opts.MaxSaccades, f.MaxSaccades)
	if _, err := controller.NewSearch(&manifest, opts); err != nil {
		return nil, cli.Usage(err)
	}
	seeker, err := openSeeker(pack, opts, f.Trace)
	if err != nil {
		return nil, builtin.Faulty(name, err)
	}
	return seeker, nil
}

func openSeeker(pack *models.Pack, o controller.Opts, trace bool) (*controller.Seeker, error) {
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, o)
	if err == nil {
		seeker.Trace = trace
	}
	return seeker, err
}

func loadPack(name string) (*models.Pack, error) {
	if err := onnxrt.Load(); err != nil {
		return nil, err
	}
	return builtin.Load(name)
}

// TryPack loads a pack, and checks that its networks open.
func TryPack(name string) (*models.Pack, error) {
	seeker, err := new(SearchFlags).OpenSeeker(name)
	if err != nil {
		return nil, err
	}
	return seeker.Pack(), seeker.Eye().Close()
}

// ReadsDigits refuses, with a remedy, a pack for which trials with digits would mean nothing.
func ReadsDigits(m *models.Manifest, remedy string) error {
	if slices.Equal(slices.Sorted(slices.Values(m.Labels)), strings.Split("0123456789", "")) {
		return nil
	}
	return fmt.Errorf("pack %s does not read the ten digits; %s", m.Name, remedy)
}
