package dashboard

import (
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"

	"example.org/saccade/controller"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/train/lesson"
)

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
