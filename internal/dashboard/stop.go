package dashboard

import (
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	"example.org/saccade/controller"
	"example.org/saccade/internal/monitor"
)

var errOvertaken = errors.New("the rig has been stopped again since; resume it again if you mean to")

// stops counts the requests to stop. Requests can overtake each other, so one to resume
// may name the count that its sender saw, and then ends no later stop.
type stops struct {
	mu    sync.Mutex // held from a resume's check until it is sent
	count atomic.Uint64
}

// serveStop stops whatever the request's body holds.
func (d *Dashboard) serveStop(w http.ResponseWriter, _ *http.Request) {
	d.stops.mu.Lock()
	d.stops.count.Add(1)
	d.stops.mu.Unlock()
	d.reply(w, d.opts.Monitor.Send(monitor.Order{Command: controller.StopRig}), http.StatusInternalServerError)
}

type resumeRequest struct {
	monitor.Order
	Stops *uint64 `json:"stops"`
}

func (d *Dashboard) resume(r resumeRequest) error {
	d.stops.mu.Lock()
	defer d.stops.mu.Unlock()
	if r.Stops != nil && *r.Stops != d.stops.count.Load() {
		return errOvertaken
	}
	return d.opts.Monitor.Send(monitor.Order{Command: controller.Resume})
}
