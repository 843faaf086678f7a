package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/internal/record/replay/video"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

type replayCommand struct {
	Dir       string `arg:"" help:"A folder that --record has made."`
	Models    string `placeholder:"NAME|DIR" help:"Try this pack in place of the recording's own."`
	KeepGoing bool   `help:"Go on to the end after a difference."`
	Out       string `placeholder:"FILE.mp4" help:"Write a video with the target and the fixations drawn in."`
	Listen    string `placeholder:"ADDR" help:"Show the run in the dashboard, at its own speed. The address is as for --camera."`
	JSON      bool   `help:"Write one JSON event a line."`
	Trace     bool   `help:"Report each fixation, with both accuracies and the gain."`
}

func (c *replayCommand) Run(ctx context.Context) (err error) {
	if c.Out != "" && !strings.EqualFold(filepath.Ext(c.Out), ".mp4") {
		return wrongCall{errors.New("--out must name an .mp4 file")}
	}
	opts := replay.Opts{KeepGoing: c.KeepGoing, Open: func(pack *models.Pack, o controller.Opts) (*controller.Seeker, error) {
		return controller.OpenSeeker(pack, onnxrt.Open, o)
	}}
	if err = onnxrt.Load(); err == nil && c.Models != "" {
		opts.Pack, err = loadPack(c.Models)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(c.Dir); err != nil {
		return err
	}
	reader, err := record.Open(os.DirFS(c.Dir))
	if err != nil {
		return c.about(err)
	}
	defer reader.Close()
	player, err := replay.New(reader, opts)
	if err != nil {
		return c.about(err)
	}
	s := &session{out: outlet{Writer: events.Writer{To: os.Stdout, JSON: c.JSON}}, source: events.Source{Name: reader.Header.Source}, trace: c.Trace}
	s.adopt(player.Loop.Seeker)
	defer func() { err = errors.Join(err, s.eye.Close()) }()
	if c.Out != "" {
		if err := video.Prepare(c.Out); err != nil {
			return err
		}
	}
	return s.attended(ctx, func(ctx context.Context, s *session) error { return c.play(ctx, s, player) }, spectator(c.Listen))
}

func (c *replayCommand) play(ctx context.Context, s *session, player *replay.Player) (err error) {
	loop := &player.Loop
	loop.Report, loop.Track, loop.Lost, loop.Fault = s.write, s.sighting(events.Track), s.sighting(events.Lost), s.fault
	if c.Out != "" {
		film := video.Film(player, c.Out)
		defer func() {
			if cutShort(ctx, err) {
				film.Abandon()
			}
			err = errors.Join(err, film.Close())
		}()
	}
	outcome, err := player.Run(ctx, s.attend)
	if err == nil {
		err = s.out.Write(outcome)
	}
	if outcome.First != nil {
		err = errors.Join(outcome.First, err)
	}
	return cmp.Or(interrupted(ctx), c.about(err))
}

// cutShort reports whether a replay was ended by a signal or by its stdout, and not by the recording.
func cutShort(ctx context.Context, err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ctx.Err() != nil || ok && failed.Op == "write"
}

func (c *replayCommand) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Dir, err)
}
