// Package parallel spreads numbered jobs over the cores.
package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Workers returns how many goroutines are worth running for the given jobs.
func Workers(jobs int) int { return max(1, min(jobs, runtime.GOMAXPROCS(0))) }

// Each calls do for every job in 0..jobs-1, on Workers(jobs) goroutines, and
// stops at the first error. No two calls with the same worker overlap, so worker
// can index state that is not safe to share.
func Each(ctx context.Context, jobs int, do func(worker, job int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range Workers(jobs) {
		group.Go(func() error {
			for job := int(next.Add(1) - 1); job < jobs; job = int(next.Add(1) - 1) {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(worker, job); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// With is Each for jobs that need a tool which is not safe to share. It opens one for
// each worker, and closes them all at the end.
func With[T any](ctx context.Context, jobs int, open func() (T, error), closeTool func(T) error, do func(tool T, job int) error) (err error) {
	tools := make([]T, Workers(jobs))
	for i := range tools {
		if tools[i], err = open(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, closeTool(tools[i])) }()
	}
	return Each(ctx, jobs, func(worker, job int) error { return do(tools[worker], job) })
}
