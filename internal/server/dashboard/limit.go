package dashboard

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"

	"example.org/saccade/internal/server/web"
)

const (
	// MaxViewers is how many pages and streams are served at a time. Commands need no place among them.
	MaxViewers = 32
	// maxBrowserStreams leaves some of a browser's six connections to a host free for Stop.
	maxBrowserStreams = 4
)

// viewerLimit bounds how many viewers are served at a time.
type viewerLimit struct {
	mu      sync.Mutex
	taken   int
	streams map[string]int // by browser
}

func (p *viewerLimit) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken
}

// viewer serves a request that ends by itself, if there is a place.
func (p *viewerLimit) viewer(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { p.seat(w, r, "", serve) }
}

// stream is viewer for one that does not.
func (p *viewerLimit) stream(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var browser string
		if host, _, _ := net.SplitHostPort(r.RemoteAddr); strings.HasPrefix(r.UserAgent(), "Mozilla/") {
			browser = host + " " + r.UserAgent()
		}
		p.seat(w, r, browser, serve)
	}
}

func (p *viewerLimit) seat(w http.ResponseWriter, r *http.Request, browser string, serve http.HandlerFunc) {
	if err := p.take(browser); err != nil {
		w.Header().Set("Retry-After", "1")
		web.Refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer p.leave(browser)
	serve(w, r)
}

func (p *viewerLimit) take(browser string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.taken == MaxViewers:
		return fmt.Errorf("all %d places for viewers are taken", MaxViewers)
	case browser != "" && p.streams[browser] == maxBrowserStreams:
		return fmt.Errorf("a browser may have %d streams open, so that its Stop button still gets through", maxBrowserStreams)
	}
	p.taken++
	p.streams[browser]++
	return nil
}

func (p *viewerLimit) leave(browser string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken--
	if p.streams[browser]--; p.streams[browser] == 0 {
		delete(p.streams, browser)
	}
}
