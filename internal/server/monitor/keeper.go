package monitor

import (
	"math"
	"slices"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
)

const recentAnswers = 10

// keeper works a status out on the loop's goroutine.
type keeper struct {
	Status
	replay bool
	seeker *controller.Seeker
	head   controller.Head

	view   controller.View
	seen   bool // a frame
	window window
	news   News
}

func (k *keeper) use(s *controller.Seeker) {
	k.seeker, k.Pack, k.Labels, k.Find = s, s.Traits().Name, s.Traits().Labels, s.Opts().Find
	k.canFind = s.CanFind()
	k.forget()
}

// mount takes the loop's head, which may be nil.
func (k *keeper) mount(head controller.Head) {
	k.head = head
	if live, ok := head.(*actuator.Head); ok {
		k.motors = live.Motors
	} else if head != nil {
		k.move(controller.Move{Rest: true})
	}
}

func (k *keeper) forget() { k.Targets = []Target{} }

// move keeps the state of the motors for a replay's head, which has none to ask.
func (k *keeper) move(m controller.Move) {
	if _, live := k.head.(*actuator.Head); live {
		return
	}
	motors := actuator.Driven
	if m.Rest && m.Err != nil {
		motors = actuator.Unreleased
	} else if m.Rest {
		motors = actuator.Released
	}
	k.motors = func() actuator.Motors { return motors }
}

func (k *keeper) event(e events.Event, now time.Time) {
	switch e := e.(type) {
	case events.Fault:
		k.Fault = &Fault{Message: e.Message, at: now}
	case events.Answer:
		if k.news.Is(e) {
			k.Answers = append([]Answer{{now, e}}, k.Answers[:min(len(k.Answers), recentAnswers-1)]...)
		}
	}
}

func (k *keeper) step(s *controller.Step, now time.Time) {
	if s.Seeker != k.seeker {
		k.use(s.Seeker)
	}
	var result *controller.Result
	for _, e := range s.Events {
		switch e := e.(type) {
		case *controller.Move:
			k.move(*e)
		case *controller.Result:
			result = e
		}
	}
	k.aim(s, result)
	k.State, k.Stalled, k.Find, k.stepped = s.State, s.Blind, k.seeker.Opts().Find, now
	if s.Frame == nil {
		if s.Blind {
			k.FrameRate = 0
		}
		return
	}
	if k.seen && s.Frame.Seq > k.Frame {
		k.Missed += s.Frame.Seq - k.Frame - 1
	}
	k.Frame, k.seen, k.view = s.Frame.Seq, true, s.View
	if k.head != nil {
		k.Head = headOf(k.head.Opts(), s.View)
	}
	var wait time.Duration
	if !k.replay && !s.Frame.Captured.IsZero() {
		wait = max(now.Sub(s.Frame.Captured)-s.Computed, 0)
	}
	k.window.add(s, wait)
	k.window.close(now, &k.Status)
}

// aim updates the targets. Those of an answer stand until the next, or until the head moves.
func (k *keeper) aim(s *controller.Step, result *controller.Result) {
	switch {
	case len(s.Tracks) > 0:
		k.forget()
		for _, t := range s.Tracks {
			k.Targets = append(k.Targets, Target{t.Label, events.Round(t.Confidence, 4), events.NewPlace(s.View, t.Place)})
		}
	case result != nil:
		k.forget()
		for _, a := range events.Answers(events.Source{}, *result) {
			if a.Found {
				k.Targets = append(k.Targets, Target{a.Guess, a.Confidence, a.Place})
			}
		}
	case s.State != controller.Searching || k.State != controller.Searching || s.View != k.view || slices.ContainsFunc(s.Commands, isForget):
		k.forget()
	}
}

func isForget(c controller.Command) bool { return c.Kind == controller.Forget }

func headOf(o actuator.Opts, v controller.View) *Head {
	limits := func(a actuator.Axis) [2]float64 {
		return [2]float64{events.Round(actuator.InDegrees(a.Min), 1), events.Round(actuator.InDegrees(a.Max), 1)}
	}
	across := func(pixels int) float64 { return events.Round(2*math.Atan2(float64(pixels)/2, v.Focal)*180/math.Pi, 1) }
	pan, tilt := v.Pose.Degrees()
	return &Head{
		Pan: events.Round(pan, 2), Tilt: events.Round(tilt, 2), PanLimits: limits(o.Pan), TiltLimits: limits(o.Tilt),
		View: [2]float64{across(v.Size.X), across(v.Size.Y)},
	}
}

// window sums the frames of half a second, so that their figures can be read.
type window struct {
	opened         time.Time
	frames, worked int64
	sum            Micros
}

func (w *window) add(s *controller.Step, wait time.Duration) {
	if w.frames++; s.Fixations == 0 {
		return
	}
	w.worked++
	w.sum.Wait += wait.Microseconds()
	w.sum.Retina += s.Stages.Retina.Microseconds()
	w.sum.Where += s.Stages.Where.Microseconds()
	w.sum.Fovea += s.Stages.Fovea.Microseconds()
	w.sum.What += s.Stages.What.Microseconds()
	w.sum.Decision += (s.Computed - s.Stages.Total() + s.Stages.Decision).Microseconds()
}

func (w *window) close(now time.Time, into *Status) {
	length := now.Sub(w.opened)
	if length < time.Second/2 {
		return
	}
	n, sum := max(w.worked, 1), w.sum
	into.FrameRate = events.Round(float64(w.frames)/length.Seconds(), 1)
	into.Micros = Micros{sum.Wait / n, sum.Retina / n, sum.Where / n, sum.Fovea / n, sum.What / n, sum.Decision / n}
	*w = window{opened: now}
}
