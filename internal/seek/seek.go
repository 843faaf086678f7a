// Package seek runs many searches on all cores.
package seek

import (
	"context"
	"errors"

	"example.org/saccade/controller"
	"example.org/saccade/internal/parallel"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// Each calls do for every job in 0..jobs-1 with a seeker that is its own for the
// call, and stops at the first error.
func Each(ctx context.Context, pack *models.Pack, opts controller.Opts, jobs int, do func(s *controller.Seeker, job int) error) (err error) {
	seekers := make([]*controller.Seeker, parallel.Workers(jobs))
	for i := range seekers {
		eye, errOpen := pack.Open(onnxrt.Open)
		if errOpen != nil {
			return errOpen
		}
		defer func() { err = errors.Join(err, eye.Close()) }()
		if seekers[i], err = controller.NewSeeker(eye, opts); err != nil {
			return err
		}
	}
	return parallel.Each(ctx, jobs, func(worker, job int) error { return do(seekers[worker], job) })
}
