package dashboard

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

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
		now := p.newest.Load()
		if now.picture != nil && now.picture.id != id {
			return now.picture
		}
		select {
		case <-now.changed:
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
