package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/record/playback"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/internal/record/replay/video"
	"example.org/saccade/internal/server/dashboard"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// ReplayFlags are those of controller replay.
type ReplayFlags struct {
	Dir       string `arg:"" help:"A folder that --record has made."`
	Models    string `placeholder:"NAME|DIR" help:"Try this pack in place of the recording's own."`
	KeepGoing bool   `help:"Go on to the end after a difference."`
	Out       string `placeholder:"FILE.mp4" help:"Write a video with the target and the fixations drawn in."`
	Listen    string `placeholder:"ADDR" help:"Show the run in the dashboard, at its own speed. The address is as for --camera."`
	JSON      bool   `help:"Write one JSON event a line."`
	Trace     bool   `help:"Report each fixation, with both accuracies and the gain."`
}

// Replay runs a recording through the loop again, and compares the decisions.
func Replay(ctx context.Context, f ReplayFlags) (err error) {
	opts := replay.Opts{KeepGoing: f.KeepGoing, Open: func(pack *models.Pack, o controller.Opts) (*controller.Seeker, error) {
		return openSeeker(pack, o, f.Trace)
	}}
	if err = onnxrt.Load(); err == nil && f.Models != "" {
		opts.Pack, err = loadPack(f.Models)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(f.Dir); err != nil {
		return err
	}
	reader, err := record.Open(os.DirFS(f.Dir))
	if err != nil {
		return f.about(err)
	}
	defer reader.Close()
	player, err := replay.New(reader, opts)
	if err != nil {
		return f.about(err)
	}
	s := newSession(player.Loop.Seeker, f.JSON)
	defer func() { err = errors.Join(err, s.close()) }()
	s.source = events.Source{Name: reader.Header.Source}
	if f.Out != "" {
		if err := video.Prepare(f.Out); err != nil {
			return err
		}
	}
	if f.Listen != "" {
		if err := showReplay(s, f.Listen); err != nil {
			return err
		}
	}
	return f.play(ctx, s, player)
}

// showReplay serves a dashboard that plays the loop's frames in real time, and takes
// no command but to pause them.
func showReplay(s *session, address string) error {
	player := &playback.Player{Period: time.Second / 30}
	s.plugins = append(s.plugins, &Plugin{Attach: func(loop *controller.Loop) error {
		player.Source, loop.Source = loop.Source, player
		return nil
	}})
	return s.addDashboard(address, dashboard.Opts{Monitor: s.addMonitor(player, true), Stills: true})
}

func (f *ReplayFlags) play(ctx context.Context, s *session, player *replay.Player) (err error) {
	player.Failed = s.fault
	if f.Out != "" {
		film := video.Film(player, f.Out)
		defer func() {
			if cutShort(ctx, err) {
				film.Abandon()
			}
			err = errors.Join(err, film.Close())
		}()
	}
	outcome, err := player.Run(ctx, func(ctx context.Context, loop *controller.Loop) error {
		return s.runLoop(ctx, loop, printing{result: s.printResult, fault: s.fault, sightings: true})
	})
	if err == nil {
		err = s.print(outcome)
	}
	if outcome.First != nil {
		err = errors.Join(outcome.First, err)
	}
	return cmp.Or(cli.Interrupted(ctx), f.about(err))
}

// cutShort reports whether a replay was ended by a signal or by its stdout, and not by the recording.
func cutShort(ctx context.Context, err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ctx.Err() != nil || ok && failed.Op == "write"
}

func (f *ReplayFlags) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Dir, err)
}
