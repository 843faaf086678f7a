package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/app/batch"
	"example.org/saccade/internal/record/expect"
	"example.org/saccade/models/builtin"
)

// Search searches files and folders. Unless out is empty, annotated copies go into that folder.
func Search(ctx context.Context, paths []string, out string, f SearchFlags, checks ExpectFlags) (err error) {
	seeker, err := f.OpenSeeker(builtin.Digits)
	if err != nil {
		return err
	}
	s := newSession(seeker, f.JSON)
	defer func() { err = errors.Join(err, s.close()) }()
	r, err := checks.newReporter(s)
	if err != nil {
		return err
	}
	var files []string
	for _, path := range paths {
		found, err := FilesIn(path)
		files = append(files, found...)
		if err != nil {
			r.skip(err)
		}
		for _, err := range capture.LeftOut(path) {
			r.skip(err)
		}
	}
	job := batch.Job{
		Pack: seeker.Pack(), Eye: seeker.Eye(), Opts: seeker.Opts(), Trace: f.Trace, Paths: files, Names: expect.Names(files), Out: out,
		Skip: r.skip,
		Report: func(result batch.Result) (err error) {
			for _, fixation := range result.Fixations {
				err = cmp.Or(err, s.print(fixation))
			}
			return cmp.Or(err, r.report(result.Name, result.Answers))
		},
	}
	if err := batch.Run(ctx, job); err != nil {
		return err
	}
	return r.finish()
}

// FilesIn returns a folder's pictures and videos, or any other path as it is.
func FilesIn(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil // reading it names what is wrong
	}
	files, err := capture.List(path)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: no frames at all; name a folder that holds pictures or videos itself", path)
	}
	return files, err
}
