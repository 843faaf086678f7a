package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/app/batch"
	"example.org/saccade/internal/record/expect"
	"example.org/saccade/models/builtin"
)

type searchCommand struct {
	Paths []string `arg:"" name:"path" help:"Pictures, videos, or folders of them."`
	searchFlags
	expectFlags
	Out string `placeholder:"DIR" help:"Write a copy of each input here, with its answers drawn in."`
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
			for _, err := range capture.LeftOut(path) {
				r.skip(err)
			}
		}
		job := batch.Job{
			Pack: s.pack, Eye: s.eye, Opts: s.opts, Trace: c.Trace, Paths: files, Names: expect.Names(files), Out: c.Out,
			Skip: r.skip,
			Report: func(result batch.Result) (err error) {
				for _, fixation := range result.Fixations {
					err = cmp.Or(err, s.out.Write(fixation))
				}
				return cmp.Or(err, r.report(result.Name, result.Answers))
			},
		}
		if err := batch.Run(ctx, job); err != nil {
			return err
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
