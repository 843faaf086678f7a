package parallel

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"
)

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
