package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"strings"
	"time"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/app"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/internal/train/teach"
)

type trainCommand struct {
	Out         string  `required:"" placeholder:"DIR" help:"The pack's folder."`
	Recipe      string  `enum:",reference,clutter,digits" default:"" placeholder:"NAME" help:"reference (the default), clutter or digits."`
	Experiment  string  `placeholder:"FILE" help:"Settings in TOML, laid over the recipe's. Flags override them."`
	Seed        *uint64 `placeholder:"N" help:"The same seed gives the same pack (1)."`
	MNIST       string  `placeholder:"DIR" help:"The folder of MNIST's training files, if not that of make mnist."`
	Corpus      string  `placeholder:"DIR" help:"The folder of the digits recipe's photographs and fonts, if not that of make corpus."`
	Checkpoints string  `placeholder:"DIR" help:"Keep checkpoints here, so that variants share their common stages. Otherwise they lie beside the pack until it is written."`
}

func (c *trainCommand) Run(ctx context.Context) error {
	named, err := experiment.RecipeIn(c.Experiment)
	if err != nil {
		return err
	}
	recipe := cmp.Or(experiment.Recipe(c.Recipe), named, experiment.Reference)
	job := train.Job{Out: c.Out, Corpus: c.Corpus, Checkpoints: c.Checkpoints, Progress: os.Stderr}
	if job.Experiment, err = recipe.Default().Over(c.Experiment); err != nil {
		return err
	}
	job.Experiment.Recipe = recipe
	cli.Override(&job.Experiment.Seed, c.Seed)
	if err := job.Experiment.Check(); err != nil {
		return cli.Usage(err)
	}
	if job.Digits, err = mnist.Training(c.MNIST); err != nil {
		return err
	}
	start := time.Now()
	if err := train.Run(ctx, job); cli.Ended(ctx, err) {
		fmt.Fprintln(os.Stderr)
		return errors.New("interrupted; the same command resumes from the last checkpoint")
	} else if err != nil {
		return err
	}
	_, err = fmt.Printf("wrote %s in %v\n", c.Out, time.Since(start).Round(time.Second))
	return err
}

type teachCommand struct {
	Dir    string  `arg:"" optional:"" help:"A subfolder of cropped pictures for each label, and perhaps _background, with pictures of the place."`
	Out    string  `required:"" placeholder:"PACK" help:"The pack's folder."`
	Turn   float64 `default:"30" placeholder:"DEGREES" help:"How far a target may be tilted, up to 180 (30)."`
	Effort float64 `default:"1" placeholder:"TIMES" help:"Train this many times as long, from 0.01 to 100 (1)."`
	Seed   uint32  `default:"1" placeholder:"N" help:"The same seed gives the same pack (1)."`
	JSON   bool    `help:"Write one JSON event a line."`

	Camera string `group:"From a camera" and:"camera" placeholder:"SOURCE" help:"Take the target from this source's view. With a folder as well, it is added to that."`
	Label  string `group:"From a camera" and:"camera" placeholder:"NAME" help:"The target's label."`
	Box    box    `group:"From a camera" and:"camera" placeholder:"X,Y,W,H" help:"Its top left corner, width and height, in pixels."`
	Config string `group:"From a camera" placeholder:"FILE" help:"The rig's settings, for the camera's size and rotation."`

	What      string  `group:"Your own classifier" placeholder:"FILE.onnx" help:"Keep this network as What, and train only Where."`
	Mean      float64 `group:"Your own classifier" placeholder:"M" help:"It is fed (p - M) / D, for pixels p from 0 to 1 (0)."`
	Deviation float64 `group:"Your own classifier" default:"1" placeholder:"D" help:"(1)"`
	Side      int     `group:"Your own classifier" placeholder:"PX" help:"The side of its input, if the model leaves that open."`
}

// box is a rectangle on the command line.
type box struct{ image.Rectangle }

func (b *box) UnmarshalText(text []byte) error {
	var x, y, w, h int
	if _, err := fmt.Sscanf(strings.ReplaceAll(string(text), " ", "")+"\n", "%d,%d,%d,%d\n", &x, &y, &w, &h); err != nil || min(w, h) < 1 || max(x, y, w, h) > 1<<20 {
		return fmt.Errorf("%q is not X,Y,W,H in whole pixels, such as 290,110,56,204", text)
	}
	b.Rectangle = image.Rect(x, y, x+w, y+h)
	return nil
}

func (c *teachCommand) Validate() error {
	switch {
	case c.Dir == "" && c.Camera == "":
		return errors.New("name a folder of pictures, or give --camera, --label and --box")
	case !(c.Effort >= 0.01 && c.Effort <= 100):
		return errors.New("--effort must be from 0.01 to 100")
	case !(c.Turn >= 0 && c.Turn <= 180):
		return errors.New("--turn must be from 0 to 180")
	case c.Config != "" && c.Camera == "":
		return errors.New("--config applies only to --camera")
	case c.What == "" && (c.Mean != 0 || c.Deviation != 1 || c.Side != 0):
		return errors.New("--mean, --deviation and --side apply only to --what")
	case c.Camera != "" && c.Label != "":
		return teach.CheckLabel(c.Label)
	}
	return fovea.Opts{Size: max(c.Side, 4), Mean: c.Mean, Deviation: c.Deviation}.Check()
}

func (c *teachCommand) Run(ctx context.Context) (err error) {
	if c.Dir == "" {
		if c.Dir, err = os.MkdirTemp("", "saccade-teach-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(c.Dir) }()
	}
	job := teach.Job{
		Dir: c.Dir, Out: c.Out, Effort: c.Effort, Turn: c.Turn, Seed: uint64(c.Seed), Log: os.Stderr,
		What: c.What, Feed: fovea.Opts{Size: c.Side, Mean: c.Mean, Deviation: c.Deviation},
	}
	if c.Camera != "" {
		if err := app.CutTarget(ctx, job, c.Camera, c.Config, c.Label, c.Box.Rectangle); err != nil {
			return err
		}
	}
	return app.Teach(ctx, job, c.JSON)
}
