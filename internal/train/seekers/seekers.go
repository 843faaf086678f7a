// Package seekers runs many searches on all cores.
package seekers

import (
	"context"
	"io"

	"example.org/saccade/controller"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// Each calls do for every job in 0..jobs-1 with a seeker that is its own for the
// call, and stops at the first error.
func Each(ctx context.Context, pack *models.Pack, opts controller.Opts, jobs int, do func(s *controller.Seeker, job int) error) error {
	open := func() (*controller.Seeker, error) { return controller.OpenSeeker(pack, onnxrt.Open, opts) }
	return parallel.With(ctx, jobs, open, func(s *controller.Seeker) error { return s.Eye().Close() }, do)
}

// Trials is Each for trials that have outcomes, which it returns in order. It shows
// its progress under a name.
func Trials[T any](ctx context.Context, pack *models.Pack, opts controller.Opts, to io.Writer, name string, trials int, run func(*controller.Seeker, int) (T, error)) ([]T, error) {
	outcomes, bar := make([]T, trials), progress.New(to, name, trials)
	return outcomes, Each(ctx, pack, opts, trials, func(seeker *controller.Seeker, i int) (err error) {
		outcomes[i], err = run(seeker, i)
		_ = bar.Add(1)
		return err
	})
}
