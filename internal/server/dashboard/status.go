package dashboard

import (
	"net/http"

	"example.org/saccade/controller"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/lesson"
)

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
