package train

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"example.org/saccade/internal/train/nn"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

const (
	// actorPeriod is how many steps pass before the actors take on what Where has learnt.
	actorPeriod = 100
	// exploration is the share of saccades that go to a random cell.
	exploration = 0.5
)

// actor makes saccades with a recent copy of Where, and has the critic judge them.
type actor struct {
	critic
	where *models.Network
}

// fitByTrialAndError trains Where on one saccade a display and whether What was
// then right (eq. 9). It is never told where the digit is.
func (r *run) fitByTrialAndError(ctx context.Context, where stage, what []byte) error {
	m := &r.manifest
	var actors []*actor
	where.teacher = func(s *renderer) (nn.Teacher, error) {
		critic, err := newCritic(s, what)
		if err != nil {
			return nil, err
		}
		a := &actor{critic: critic}
		actors, r.closers = append(actors, a), append(r.closers, a)
		return a.teach, nil
	}
	where.period = actorPeriod
	where.before = func(step int) error {
		if step%actorPeriod != 0 {
			return nil
		}
		model := where.net.Export(m.Where.Input, m.Where.Output)
		for _, a := range actors {
			network, err := m.Where.Open(onnxrt.Open, model, m.Retina, m.WhereLen())
			if err := errors.Join(err, a.adopt(network)); err != nil {
				return err
			}
		}
		return nil
	}
	return r.fit(ctx, where)
}

func (a *actor) Close() error { return errors.Join(a.what.Close(), a.adopt(nil)) }

// adopt replaces the actor's copy of Where.
func (a *actor) adopt(where *models.Network) (err error) {
	if a.where != nil {
		err = a.where.Close()
	}
	a.where = where
	return err
}

func (a *actor) teach(rng *rand.Rand, _ float64, e nn.Example) (err error) {
	a.arrange(rng, paperTraining.Draw(rng, a.run.Digits))
	a.readRetina(e.Input, centre)
	cell := rng.IntN(len(e.Target))
	if rng.Float64() >= exploration {
		copy(a.where.Input, e.Input)
		if err := a.where.Run(); err != nil {
			return err
		}
		cell = slices.Index(a.where.Output, slices.Max(a.where.Output))
	}
	e.Weight[cell] = 1
	e.Target[cell], err = a.success(centre.Add(nearest(a.run.manifest.Motor.Offset(cell))))
	return err
}
