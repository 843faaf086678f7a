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

// snapshot is a frame, and what the loop made of it. It never changes.
type snapshot struct {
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

// observer notes a few numbers of each fixation on the loop's goroutine, so that a
// viewer who comes later still sees how the target was found.
type observer struct {
	monitor   *monitor.Monitor
	publisher *publisher
	demo      *demo.Demo // may be nil
	seeker    *controller.Seeker
	printed   []events.Answer // in the step under way
	history
}

func (o *observer) fixation(f *controller.Fixation, v controller.View) {
	o.gaze = v.World(f.Gaze)
	if f.Following {
		// The path goes on behind a target that moves.
		if len(o.path) == 0 || o.gaze.To(o.path[len(o.path)-1]).Length() > o.seeker.Traits().TargetHeight/2 {
			o.path = appendLatest(o.path, o.gaze, maxPath)
		}
		return
	}
	if f.Index == 0 {
		o.path, o.steps, o.answers = o.path[:0], o.steps[:0], nil
	}
	o.path, o.steps = appendLatest(o.path, o.gaze, maxPath), appendLatest(o.steps, f.Decision.Prospect, maxSteps)
	o.saccades, o.decision = f.Index, f.Decision
}

// appendLatest keeps at least the last so many elements, and at most twice that.
func appendLatest[T any](list []T, element T, keep int) []T {
	if len(list) == 2*keep {
		list = slices.Delete(list, 0, keep)
	}
	return append(list, element)
}

func latest[T any](list []T, n int) []T { return slices.Clone(list[max(len(list)-n, 0):]) }

func (o *observer) event(e events.Event) {
	if answer, ok := e.(events.Answer); ok && o.demo != nil { // only its story tells of them
		o.printed = append(o.printed, answer)
	}
}

func (o *observer) step(step *controller.Step) error {
	if step.Seeker != o.seeker {
		o.seeker, o.history = step.Seeker, history{}
	}
	for _, e := range step.Events {
		if f, ok := e.(*controller.Fixation); ok {
			o.fixation(f, step.View)
		}
	}
	o.answers, o.printed = append(o.answers, o.printed...), nil
	if step.Frame == nil || step.Err != nil {
		return nil
	}
	if step.State == controller.Paused || step.State == controller.Stopped {
		o.decision.Action = controller.Done // the search is given up, and no saccade comes next
	}
	o.publisher.offer(func() snapshot {
		m := snapshot{
			frame: step.KeepFrame(), view: step.View, pack: o.seeker.Pack(), opts: o.seeker.Opts(),
			targets: o.monitor.Status().Targets, history: o.history,
		}
		m.path, m.steps = latest(o.path, maxPath), latest(o.steps, maxSteps)
		if len(m.steps) > 0 {
			m.posterior = o.seeker.Search().Posterior()
			// A search that Find has replaced has no guess yet.
			m.best = slices.DeleteFunc(slices.Clone(o.seeker.Search().Answers()), func(a controller.Answer) bool { return a.Guess == "" })
		}
		if o.demo != nil {
			m.truth = score.Truth(o.demo.Digits(), m.opts.Find)
		}
		return m
	})
	return nil
}
