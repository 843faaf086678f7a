// Package dashboard shows a running loop in a browser, and to programs over HTTP.
// docs/api.md describes the requests.
//
// The loop only hands over a frame that it would keep anyway. Whatever is drawn or
// encoded is done once, by the first viewer that asks for it.
package dashboard

import (
	"embed"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"net/http"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/lesson"
	"example.org/saccade/models"
)

//go:embed page
var embedded embed.FS

// Opts are a dashboard's parts.
type Opts struct {
	Monitor *monitor.Monitor
	Runtime models.Runtime
	Guard   web.Guard
	// Stills is for a source that may wait for long between frames. Each is then kept
	// for viewers yet to come.
	Stills bool
	// Teacher and Demo, unless nil, add their controls.
	Teacher *lesson.Teacher
	Demo    *demo.Demo
	// Connected, unless nil, tells the metrics whether the MQTT broker is there.
	Connected func() bool
}

// Dashboard is an http.Handler.
type Dashboard struct {
	http.Handler
	opts      Opts
	limit     viewerLimit
	renderer  *renderer
	publisher *publisher
	observer  *observer
	metrics   *metrics
}

// New returns a dashboard, which has no picture until it is attached.
func New(o Opts) *Dashboard {
	d := &Dashboard{opts: o, limit: viewerLimit{streams: map[string]int{}}, renderer: &renderer{runtime: o.Runtime}}
	d.publisher = newPublisher(d.renderer, o.Stills)
	d.observer = &observer{monitor: o.Monitor, publisher: d.publisher, demo: o.Demo}
	d.metrics = newMetrics(d)

	mux := http.NewServeMux()
	for pattern, handler := range d.routes() {
		mux.Handle(pattern, o.Guard.Private(handler))
	}
	page, _ := fs.Sub(embedded, "page") // the name is valid
	files, _ := fs.Glob(page, "*")
	for _, name := range append(files, "{$}") {
		mux.Handle("GET /"+name, o.Guard.Public(http.FileServerFS(page)))
	}
	d.Handler = mux
	return d
}

func (d *Dashboard) routes() map[string]http.HandlerFunc {
	routes := map[string]http.HandlerFunc{
		"GET /healthz":      d.serveHealth,
		"GET /metrics":      d.metrics.ServeHTTP,
		"GET /api/status":   func(w http.ResponseWriter, _ *http.Request) { web.Reply(w, http.StatusOK, d.status()) },
		"GET /api/view":     d.limit.viewer(d.serveView),
		"GET /api/events":   d.limit.stream(d.serveEvents),
		"GET /picture.jpg":  d.limit.viewer(d.servePicture),
		"GET /stream.mjpeg": d.limit.stream(d.serveStream),
		"POST /api/stop":    d.serveStop,
		"POST /api/{name}":  d.serveCommand,
	}
	if d.opts.Teacher != nil {
		routes["POST /api/hold"] = d.limit.viewer(d.serveHold)
		routes["POST /api/teach"] = command(d, d.teach)
		routes["POST /api/abandon"] = command(d, func(struct{}) error { return d.opts.Teacher.Abandon() })
	}
	if d.opts.Demo != nil {
		routes["POST /api/step"] = command(d, func(struct{}) error { return d.opts.Demo.Step() })
		routes["POST /api/display"] = command(d, d.display)
	}
	return routes
}

// Attach makes the dashboard show a loop that is about to run, and that the monitor is attached to.
func (d *Dashboard) Attach(loop *controller.Loop) error {
	loop.Observers = append(loop.Observers, d.metrics.step, d.observer.step)
	return nil
}

// Event takes in one of the loop's events, on the loop's goroutine.
func (d *Dashboard) Event(e events.Event) {
	d.metrics.event(e)
	d.observer.event(e)
}

// Close abandons any lesson, and frees the networks that the dashboard has opened.
func (d *Dashboard) Close() error {
	if d.opts.Teacher != nil {
		d.opts.Teacher.Close()
	}
	return d.renderer.close()
}

type status struct {
	monitor.Status
	Commands []controller.CommandKind `json:"commands"`
	Lesson   *lesson.Status           `json:"lesson,omitempty"`
	Display  *displayStatus           `json:"display,omitempty"`
}

type displayStatus struct {
	Contrast        float64 `json:"contrast"`
	Eccentricity    float64 `json:"eccentricity"`
	MaxEccentricity float64 `json:"max_eccentricity"`
}

func (d *Dashboard) status() status {
	s := status{Status: d.opts.Monitor.Status(), Commands: d.opts.Monitor.Commands()}
	if d.opts.Teacher != nil {
		s.Commands, s.Lesson = append(s.Commands, "hold", "teach", "abandon"), d.opts.Teacher.Status()
	}
	if d.opts.Demo != nil {
		c := d.opts.Demo.Condition()
		s.Commands, s.Display = append(s.Commands, "step", "display"), &displayStatus{c.Contrast, c.Eccentricity, display.MaxEccentricity}
	}
	return s
}

func (d *Dashboard) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if err := d.opts.Monitor.Health(); err != nil {
		web.Refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	web.Reply(w, http.StatusOK, d.opts.Monitor.Status().Mode)
}

// command returns a handler that reads a request's body for do, and replies with the status.
func command[T any](d *Dashboard, do func(T) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		text, err := io.ReadAll(r.Body)
		if err == nil {
			err = monitor.Decode(text, &body)
		}
		if err == nil {
			err = do(body)
		}
		d.reply(w, err, http.StatusBadRequest)
	}
}

// reply uses the given code for an error that has none of its own.
func (d *Dashboard) reply(w http.ResponseWriter, err error, code int) {
	_, tooLong := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
		web.Reply(w, http.StatusOK, d.status())
		return
	case tooLong:
		code = http.StatusRequestEntityTooLarge
	case errors.Is(err, controller.ErrOnHold), errors.Is(err, lesson.ErrBusy), errors.Is(err, monitor.ErrReadOnly), errors.Is(err, monitor.ErrOvertaken):
		code = http.StatusConflict
	case errors.Is(err, controller.ErrBacklog), errors.Is(err, controller.ErrEnded):
		code = http.StatusServiceUnavailable
	}
	web.Refuse(w, code, err.Error())
}

// serveStop stops whatever the request's body holds.
func (d *Dashboard) serveStop(w http.ResponseWriter, _ *http.Request) {
	d.reply(w, d.opts.Monitor.Send(monitor.Order{Command: controller.StopRig}), http.StatusInternalServerError)
}

func (d *Dashboard) serveCommand(w http.ResponseWriter, r *http.Request) {
	command(d, func(o monitor.Order) error {
		o.Command = controller.CommandKind(r.PathValue("name"))
		return d.opts.Monitor.Send(o)
	})(w, r)
}

type teachRequest struct {
	Picture uint64 `json:"picture"`
	Label   string `json:"label"`
	X       int32  `json:"x"`
	Y       int32  `json:"y"`
	Width   uint16 `json:"width"`
	Height  uint16 `json:"height"`
}

func (d *Dashboard) teach(r teachRequest) error {
	held := d.publisher.heldAs(r.Picture)
	if held == nil {
		return fmt.Errorf("picture %d is not held; hold a new one, and draw on that", r.Picture)
	}
	box := image.Rect(0, 0, int(r.Width), int(r.Height)).Add(image.Pt(int(r.X), int(r.Y)))
	return d.opts.Teacher.Begin(held.frame, r.Label, box)
}

type displayRequest struct {
	Contrast     *float64 `json:"contrast"`
	Eccentricity *float64 `json:"eccentricity"`
}

func (d *Dashboard) display(r displayRequest) error {
	return d.opts.Demo.Show(r.Contrast, r.Eccentricity)
}
