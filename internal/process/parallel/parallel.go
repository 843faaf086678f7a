// Package parallel spreads numbered jobs over the cores.
package parallel

import (
	"context"
	"errors"
	"iter"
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

// Ordered runs work on the jobs on all cores, with workers numbered as by Each,
// and passes each to deliver, one at a time and in order. Only a few jobs are under
// way at once. It stops at the first error.
func Ordered[T any](ctx context.Context, jobs iter.Seq[T], work func(worker int, job T) error, deliver func(job T) error) error {
	type ticket struct {
		job  T
		done chan struct{}
	}
	workers := runtime.GOMAXPROCS(0)
	todo, inOrder := make(chan ticket), make(chan ticket, 4*workers)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(todo)
		defer close(inOrder)
		for job := range jobs {
			t := ticket{job, make(chan struct{})}
			for _, queue := range [2]chan ticket{inOrder, todo} {
				select {
				case queue <- t:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return ctx.Err()
	})
	for worker := range workers {
		group.Go(func() error {
			for t := range todo {
				if err := work(worker, t.job); err != nil {
					return err
				}
				close(t.done)
			}
			return nil
		})
	}
	group.Go(func() error {
		for t := range inOrder {
			select {
			case <-t.done:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err := deliver(t.job); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
