package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/measure/baseline"
	"example.org/saccade/internal/measure/boxes"
	"example.org/saccade/models/builtin"
)

// boxFlags switch eval to the user's own pictures.
type boxFlags struct {
	Boxes    string           `placeholder:"FILE.csv" help:"Search the inputs for all targets, and count those of this file that are found. Its columns: frame (or file), label, x, y, width, height."`
	Inputs   []string         `arg:"" optional:"" name:"input" help:"With --boxes: a video, or pictures and folders of them."`
	Template string           `placeholder:"CROP" help:"With --boxes, also look for this picture by OpenCV's template matching and ORB matching."`
	Size     controller.Sizes `placeholder:"MIN:MAX" help:"With --boxes, look only for targets of these sizes in pixels."`
}

func (f *boxFlags) check() error {
	switch {
	case f.Boxes == "" && (f.Inputs != nil || f.Template != "" || f.Size != controller.Sizes{}):
		return errors.New("inputs, --template and --size apply only to --boxes")
	case f.Boxes != "" && f.Inputs == nil:
		return errors.New("--boxes needs the video or the pictures that its rows are about")
	}
	return nil
}

func (c *evalCommand) boxes(ctx context.Context) error {
	flags := searchFlags{packFlags: c.packFlags, All: true, Size: c.Size}
	return flags.withSession(builtin.Digits, func(s *session) error {
		m := s.eye.Manifest()
		sheet, err := boxes.Read(c.Boxes, m.Labels)
		if err != nil {
			return err
		}
		var files []string
		for _, input := range c.Inputs {
			found, err := filesIn(input)
			if files = append(files, found...); err != nil {
				return err
			}
		}
		rivals, err := c.rivals(sheet, m.Decision.Scan.Smallest)
		if err != nil {
			return err
		}
		results, err := sheet.Check(ctx, files, append([]boxes.Method{boxes.Pack(m, s.seeker)}, rivals...), os.Stderr)
		if left := len(files) - len(sheet.Pictures); err == nil && left > 0 {
			fmt.Fprintf(os.Stderr, "passed over %d of the inputs, which have no row; a row with no label says that nothing is there\n", left)
		}
		for _, r := range results {
			err = cmp.Or(err, s.out.Write(r))
		}
		return err
	})
}

// rivals returns OpenCV's methods for --template, over the sizes that the pack searches.
func (f *boxFlags) rivals(sheet *boxes.Sheet, smallest float64) ([]boxes.Method, error) {
	if f.Template == "" {
		return nil, nil
	}
	labels := sheet.Labels()
	if len(labels) > 1 {
		return nil, fmt.Errorf("--template shows one target, and %s has %d labels", sheet.Path, len(labels))
	}
	crop, err := capture.ReadPicture(f.Template)
	if err != nil {
		return nil, err
	}
	sizes := controller.Sizes{Min: cmp.Or(f.Size.Min, smallest, controller.LeastSize), Max: f.Size.Max}
	methods, err := baseline.Methods(&crop, cmp.Or(labels...), sizes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Template, err)
	}
	return methods, nil
}
