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

// gallery holds the newest picture. Viewers take it when they are ready for one, so
// none has a queue, and the loop waits for no lock.
type gallery struct {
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

func newGallery(s *renderer, stills bool) *gallery {
	g := &gallery{renderer: s, stills: stills}
	g.newest.Store(&newest{changed: make(chan struct{})})
	g.served.Store(new(time.Time))
	return g
}

// offer is called by the loop for each frame. It calls take only if the frame is wanted.
func (g *gallery) offer(take func() moment) {
	now := time.Now()
	switch watched := g.waiting.Load() > 0 || now.Sub(*g.served.Load()) < linger; {
	case g.stills || watched && now.Sub(g.last) >= interval:
		g.last = now
		g.publish(g.renderer.picture(g.published.Add(1), take()))
	case !watched && g.newest.Load().picture != nil: // the next viewer must not get an old one
		g.publish(nil)
	}
}

func (g *gallery) publish(p *picture) { close(g.newest.Swap(&newest{p, make(chan struct{})}).changed) }

// next returns the newest picture once its id is not the given one, or nil after a wait.
func (g *gallery) next(ctx context.Context, id uint64, wait time.Duration) *picture {
	g.waiting.Add(1)
	defer g.waiting.Add(-1)
	defer func() { g.served.Store(new(time.Now())) }()
	for timeout := time.After(wait); ; {
		w := g.newest.Load()
		if w.picture != nil && w.picture.id != id {
			return w.picture
		}
		select {
		case <-w.changed:
		case <-timeout:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (g *gallery) hold(p *picture) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held = append([]*picture{p}, g.held[:min(len(g.held), maxHeld-1)]...)
}

func (g *gallery) heldAs(id uint64) *picture {
	g.mu.Lock()
	defer g.mu.Unlock()
	if at := slices.IndexFunc(g.held, func(p *picture) bool { return p.id == id }); at >= 0 {
		return g.held[at]
	}
	return nil
}
