package controller

import (
	"time"

	"example.org/saccade/models"
)

// Stages is the time that fixations took, by stage. Unless the seeker comes from
// OpenSeeker, Fovea counts as What and Retina as Where.
type Stages struct{ Retina, Where, Fovea, What, Decision time.Duration }

func (s *Stages) add(t Stages) {
	*s = Stages{s.Retina + t.Retina, s.Where + t.Where, s.Fovea + t.Fovea, s.What + t.What, s.Decision + t.Decision}
}

// Total returns the sum of the stages.
func (s Stages) Total() time.Duration { return s.Retina + s.Where + s.Fovea + s.What + s.Decision }

// stopwatch parts a seeker's time into stages.
type stopwatch struct {
	last    time.Time
	network time.Duration // of the last run, if the runtime is timed
}

func (w *stopwatch) lap() time.Duration {
	before := w.last
	w.last = time.Now()
	return w.last.Sub(before)
}

// split is lap for the reading of a frame and the run of a network that follows it.
func (w *stopwatch) split() (reading, network time.Duration) {
	both := w.lap()
	if w.network == 0 {
		return 0, both
	}
	return both - w.network, w.network
}

func (w *stopwatch) timed(runtime models.Runtime) models.Runtime {
	return func(model []byte, input, output models.Tensor) (models.Session, error) {
		session, err := runtime(model, input, output)
		return timedSession{session, w}, err
	}
}

type timedSession struct {
	models.Session
	watch *stopwatch
}

func (s timedSession) Run() error {
	start := time.Now()
	err := s.Session.Run()
	s.watch.network = time.Since(start)
	return err
}
