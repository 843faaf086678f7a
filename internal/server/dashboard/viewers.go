package dashboard

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.org/saccade/internal/server/web"
)

const (
	// viewWait is short, as a browser's Stop may be queued behind the views of other tabs.
	viewWait = 300 * time.Millisecond
	// pictureWait outlasts the slowest camera.
	pictureWait = 3 * time.Second
	// heartbeat is how often an idle stream is written to, which shows up a client that has gone.
	heartbeat = 5 * time.Second
)

// send writes one message, and reports whether the client took it in time.
func send(w http.ResponseWriter, parts ...[]byte) bool {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(web.Patience)) // a broken connection shows below
	for _, part := range parts {
		_, _ = w.Write(part) // likewise
	}
	return control.Flush() == nil
}

// sendWhole is send for a reply of one message.
func sendWhole(w http.ResponseWriter, contentType string, parts ...[]byte) {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(length))
	send(w, parts...)
}

func (d *Dashboard) serveView(w http.ResponseWriter, r *http.Request) {
	after, err := strconv.ParseUint(r.URL.Query().Get("after"), 10, 64)
	if err != nil && r.URL.Query().Has("after") {
		web.Refuse(w, http.StatusBadRequest, "after must be a picture's id")
		return
	}
	described := []byte("null")
	if p := d.publisher.next(r.Context(), after, viewWait); p != nil {
		if described, err = p.described(); failed(w, err) {
			return
		}
	}
	if status, err := json.Marshal(d.status()); !failed(w, err) {
		// By hand, or the picture would be parsed and copied for each viewer.
		sendWhole(w, "application/json", []byte(`{"status":`), status, []byte(`,"picture":`), described, []byte("}\n"))
	}
}

func failed(w http.ResponseWriter, err error) bool {
	if err != nil {
		web.Refuse(w, http.StatusInternalServerError, err.Error())
	}
	return err != nil
}

// serveOne replies with one rendering of the present picture.
func (d *Dashboard) serveOne(w http.ResponseWriter, r *http.Request, contentType string, render func(*picture) ([]byte, error)) {
	p := d.publisher.next(r.Context(), 0, pictureWait)
	if p == nil {
		web.Refuse(w, http.StatusServiceUnavailable, "the camera gives no picture")
	} else if file, err := render(p); !failed(w, err) {
		sendWhole(w, contentType, file)
	}
}

func (d *Dashboard) serveHold(w http.ResponseWriter, r *http.Request) {
	d.serveOne(w, r, "application/json", func(p *picture) ([]byte, error) {
		d.publisher.hold(p)
		return p.described()
	})
}

func jpegFor(r *http.Request) func(*picture) ([]byte, error) {
	if r.URL.Query().Has("marked") {
		return func(p *picture) ([]byte, error) { return p.marked() }
	}
	return func(p *picture) ([]byte, error) { return p.plain() }
}

func (d *Dashboard) servePicture(w http.ResponseWriter, r *http.Request) {
	d.serveOne(w, r, "image/jpeg", jpegFor(r))
}

// opens begins a stream, and reports whether the request is for more than its headers.
func opens(w http.ResponseWriter, r *http.Request, contentType string) bool {
	w.Header().Set("Content-Type", contentType)
	return send(w) && r.Method != http.MethodHead
}

func (d *Dashboard) serveStream(w http.ResponseWriter, r *http.Request) {
	// A browser shows a part only once the boundary after it has come.
	boundary := []byte("--picture\r\n")
	var shown uint64
	var file []byte
	for ok := opens(w, r, "multipart/x-mixed-replace; boundary=picture") && send(w, boundary); ok && r.Context().Err() == nil; {
		var err error
		if p := d.publisher.next(r.Context(), shown, heartbeat); p != nil {
			shown = p.id
			file, err = jpegFor(r)(p)
		}
		ok = err == nil && (file == nil ||
			send(w, fmt.Appendf(nil, "Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n", len(file)), file, []byte("\r\n"), boundary))
	}
}

func (d *Dashboard) serveEvents(w http.ResponseWriter, r *http.Request) {
	subscription, cancel := d.opts.Monitor.Subscribe()
	defer cancel()
	tell := func(event any) bool {
		line, err := json.Marshal(event)
		return err == nil && send(w, []byte("data: "), line, []byte("\n\n"))
	}
	for ok := opens(w, r, "text/event-stream") && tell(d.opts.Monitor.Status().Event()); ok; {
		select {
		case <-r.Context().Done():
			ok = len(subscription.Events) > 0 // a run's last events
		case <-time.After(heartbeat):
			ok = send(w, []byte(":\n\n"))
		case event := <-subscription.Events:
			ok = tell(event)
			if lost := subscription.TakeDropped(); ok && lost > 0 {
				ok = tell(map[string]any{"event": "dropped", "events": lost})
			}
		}
	}
}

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
	return func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, "", serve) }
}

// stream is viewer for one that does not.
func (p *viewerLimit) stream(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var browser string
		if host, _, _ := net.SplitHostPort(r.RemoteAddr); strings.HasPrefix(r.UserAgent(), "Mozilla/") {
			browser = host + " " + r.UserAgent()
		}
		p.serve(w, r, browser, serve)
	}
}

func (p *viewerLimit) serve(w http.ResponseWriter, r *http.Request, browser string, serve http.HandlerFunc) {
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
