package dashboard

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
		shot := snapshot{
			frame: step.KeepFrame(), view: step.View, pack: o.seeker.Pack(), opts: o.seeker.Opts(),
			targets: o.monitor.Status().Targets, history: o.history,
		}
		shot.path, shot.steps = latest(o.path, maxPath), latest(o.steps, maxSteps)
		if len(shot.steps) > 0 {
			shot.posterior = o.seeker.Search().Posterior()
			// A search that Find has replaced has no guess yet.
			shot.best = slices.DeleteFunc(slices.Clone(o.seeker.Search().Answers()), func(a controller.Answer) bool { return a.Guess == "" })
		}
		if o.demo != nil {
			shot.truth = score.Truth(o.demo.Digits(), shot.opts.Find)
		}
		return shot
	})
	return nil
}

const (
	// interval lets every other frame of a camera at 30 a second be shown.
	interval = 55 * time.Millisecond
	// linger is how long a viewer counts as there after it was given a picture.
	linger = 500 * time.Millisecond
	// maxHeld is how many pictures are kept for boxes that are being drawn.
	maxHeld = 8
)

// publisher holds the newest picture. Viewers take it when they are ready for one, so
// none has a queue, and the loop waits for no lock.
type publisher struct {
	renderer  *renderer
	stills    bool
	newest    atomic.Pointer[newest]
	published atomic.Uint64
	last      time.Time // when the loop last published one

	waiting atomic.Int32
	served  atomic.Pointer[time.Time]

	mu   sync.Mutex
	held []*picture
}

type newest struct {
	picture *picture // may be nil
	changed chan struct{}
}

func newPublisher(r *renderer, stills bool) *publisher {
	p := &publisher{renderer: r, stills: stills}
	p.newest.Store(&newest{changed: make(chan struct{})})
	p.served.Store(new(time.Time))
	return p
}

// offer is called by the loop for each frame. It calls take only if the frame is wanted.
func (p *publisher) offer(take func() snapshot) {
	now := time.Now()
	switch watched := p.waiting.Load() > 0 || now.Sub(*p.served.Load()) < linger; {
	case p.stills || watched && now.Sub(p.last) >= interval:
		p.last = now
		p.publish(p.renderer.picture(p.published.Add(1), take()))
	case !watched && p.newest.Load().picture != nil: // the next viewer must not get an old one
		p.publish(nil)
	}
}

func (p *publisher) publish(pic *picture) {
	close(p.newest.Swap(&newest{pic, make(chan struct{})}).changed)
}

// next returns the newest picture once its id is not the given one, or nil after a wait.
func (p *publisher) next(ctx context.Context, id uint64, wait time.Duration) *picture {
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	defer func() { p.served.Store(new(time.Now())) }()
	for timeout := time.After(wait); ; {
		current := p.newest.Load()
		if current.picture != nil && current.picture.id != id {
			return current.picture
		}
		select {
		case <-current.changed:
		case <-timeout:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *publisher) hold(pic *picture) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = append([]*picture{pic}, p.held[:min(len(p.held), maxHeld-1)]...)
}

func (p *publisher) heldAs(id uint64) *picture {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := slices.IndexFunc(p.held, func(pic *picture) bool { return pic.id == id }); at >= 0 {
		return p.held[at]
	}
	return nil
}
