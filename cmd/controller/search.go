package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/expect"
	"example.org/saccade/models/builtin"
)

type searchCommand struct {
	Paths []string `arg:"" name:"path" help:"Pictures, videos, or folders of them."`
	searchFlags
	expectFlags
}

func (c *searchCommand) Run(ctx context.Context) error {
	return c.withSession(builtin.Digits, func(s *session) error {
		r, err := c.newReporter(s)
		if err != nil {
			return err
		}
		var files []string
		for _, path := range c.Paths {
			found, err := filesIn(path)
			if files = append(files, found...); err != nil {
				r.skip(err)
			}
		}
		for i, name := range expect.Names(files) {
			if err := errors.Join(r.searchFile(ctx, files[i], name), ctx.Err()); err != nil {
				return err
			}
		}
		return r.finish()
	})
}

// filesIn returns a folder's pictures and videos, or any other path as it is.
func filesIn(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil // reading it names what is wrong
	}
	files, err := capture.List(path)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: no frames at all; name a folder that holds pictures or videos itself", path)
	}
	return files, err
}

// searchFile reports unreadable input and goes on. Its error ends the whole run.
func (r *reporter) searchFile(ctx context.Context, path, name string) error {
	r.source = events.Source{Name: path, Single: !capture.IsVideo(path)}
	search := func(frame camera.Frame) error {
		result, err := r.seeker.Picture(&frame)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return r.report(name, result)
	}
	if r.source.Single {
		frame, err := capture.ReadPicture(path)
		if err != nil {
			r.skip(err)
			return nil
		}
		return search(frame)
	}
	video, err := capture.Open(ctx, path)
	if err != nil {
		r.skip(err)
		return nil
	}
	defer func() { _ = video.Close() }()
	for {
		frame, err := video.Next(ctx)
		switch _, oneFrame := errors.AsType[*camera.BadFrameError](err); {
		case err == nil:
			if err := search(frame); err != nil {
				return err
			}
		case errors.Is(err, io.EOF) || ctx.Err() != nil:
			return nil
		default:
			if r.skip(err); !oneFrame {
				return nil
			}
		}
	}
}
