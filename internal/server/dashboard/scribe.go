package dashboard

import (
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/controller/search"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/models"
)

// The most that is kept of a search. A scan can make thousands of fixations.
const (
	maxPath  = 16
	maxSteps = 256
)

// moment is a frame, and what the loop made of it. It never changes.
type moment struct {
	frame   *camera.Frame
	view    controller.View
	pack    *models.Pack
	opts    controller.Opts
	targets []monitor.Target
	truth   []score.Target // in a demo, those that are there to be found
	history

	posterior search.Posterior
	best      []controller.Answer
}

// history is the course of the present or the last search. Its gazes are in the world.
type history struct {
	path     []camera.Gaze
	steps    []controller.Prospect
	saccades int
	decision controller.Decision // the last
	gaze     camera.Gaze         // of the last fixation, in following too
	answers  []events.Answer     // once it has ended
}

// scribe notes a few numbers of each fixation on the loop's goroutine, so that a
// viewer who comes later still sees how the target was found.
type scribe struct {
	monitor *monitor.Monitor
	gallery *gallery
	demo    *demo.Demo // may be nil
	seeker  *controller.Seeker
	printed []events.Answer // in the step under way
	history
}

func (s *scribe) attach(loop *controller.Loop) { loop.Observers = append(loop.Observers, s.step) }

func (s *scribe) fixation(f *controller.Fixation, v controller.View) {
	s.gaze = v.World(f.Gaze)
	if f.Following {
		// The path goes on behind a target that moves.
		if len(s.path) == 0 || s.gaze.To(s.path[len(s.path)-1]).Length() > s.seeker.Traits().TargetHeight/2 {
			s.path = appendLatest(s.path, s.gaze, maxPath)
		}
		return
	}
	if f.Index == 0 {
		s.path, s.steps, s.answers = s.path[:0], s.steps[:0], nil
	}
	s.path, s.steps = appendLatest(s.path, s.gaze, maxPath), appendLatest(s.steps, f.Decision.Prospect, maxSteps)
	s.saccades, s.decision = f.Index, f.Decision
}

// appendLatest keeps at least the last so many elements, and at most twice that.
func appendLatest[T any](list []T, element T, keep int) []T {
	if len(list) == 2*keep {
		list = slices.Delete(list, 0, keep)
	}
	return append(list, element)
}

func latest[T any](list []T, n int) []T { return slices.Clone(list[max(len(list)-n, 0):]) }

func (s *scribe) event(e events.Event) {
	if answer, ok := e.(events.Answer); ok && s.demo != nil { // only its story tells of them
		s.printed = append(s.printed, answer)
	}
}

func (s *scribe) step(step *controller.Step) error {
	if step.Seeker != s.seeker {
		s.seeker, s.history = step.Seeker, history{}
	}
	for _, e := range step.Events {
		if f, ok := e.(*controller.Fixation); ok {
			s.fixation(f, step.View)
		}
	}
	s.answers, s.printed = append(s.answers, s.printed...), nil
	if step.Frame == nil || step.Err != nil {
		return nil
	}
	if step.State == controller.Paused || step.State == controller.Stopped {
		s.decision.Action = controller.Done // the search is given up, and no saccade comes next
	}
	s.gallery.offer(func() moment {
		m := moment{
			frame: step.KeepFrame(), view: step.View, pack: s.seeker.Pack(), opts: s.seeker.Opts(),
			targets: s.monitor.Status().Targets, history: s.history,
		}
		if m.path, m.steps = latest(s.path, maxPath), latest(s.steps, maxSteps); len(m.steps) > 0 {
			m.posterior = s.seeker.Search().Posterior()
			// A search that Find has replaced has no guess yet.
			m.best = slices.DeleteFunc(slices.Clone(s.seeker.Search().Answers()), func(a controller.Answer) bool { return a.Guess == "" })
		}
		if s.demo != nil {
			m.truth = score.Truth(s.demo.Digits(), m.opts.Find)
		}
		return m
	})
	return nil
}
