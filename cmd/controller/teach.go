package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/train/teach"
)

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
	if c.Camera != "" {
		if err := c.cut(ctx); err != nil {
			return err
		}
	}
	debug.SetMemoryLimit(600 << 20) // garbage would otherwise double what many pictures take
	const ticks = 1000
	out, bar, verdict := events.Writer{To: os.Stdout, JSON: c.JSON}, progress.Share(os.Stderr, ticks), error(nil)
	job := teach.Job{
		Dir: c.Dir, Out: c.Out, Effort: c.Effort, Turn: c.Turn, Seed: uint64(c.Seed), Log: os.Stderr,
		What: c.What, Feed: fovea.Opts{Size: c.Side, Mean: c.Mean, Deviation: c.Deviation},
		Note:     func(text string) { _ = bar.Clear(); complain(errors.New(text)) },
		Skip:     func(err error) { _ = bar.Clear(); complain(err); verdict = errReported },
		Progress: func(p teach.Progress) { bar.Describe(p.String()); _ = bar.Set(int(ticks * p.Done)) },
	}
	if c.JSON {
		job.Progress = func(p teach.Progress) { _ = out.Write(p) } // a broken stdout shows at the report
	}
	report, err := teach.Run(ctx, job)
	if _ = bar.Clear(); ended(ctx, err) {
		return errors.New("interrupted; the same command with the same pictures resumes from the last checkpoint")
	} else if err != nil {
		return err
	}
	return errors.Join(out.Write(report), verdict)
}

// cut adds the camera's view to the folder: a recording's first frame, or a live
// camera's once it has set its exposure.
func (c *teachCommand) cut(ctx context.Context) error {
	const settles = time.Second
	settings, err := config.Load(c.Config)
	if err := errors.Join(err, teach.CheckOut(c.Out)); err != nil {
		return err
	}
	source, err := cameras.Opts(settings.Camera).Open(ctx, c.Camera)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	for start, upright := time.Now(), camera.Turned(source, settings.Camera.Orientation()); ; {
		frame, err := upright.Next(ctx)
		if err != nil {
			return err
		}
		if !source.Live() || time.Since(start) > settles {
			return teach.Cut(c.Dir, &frame, c.Label, c.Box.Rectangle)
		}
	}
}
