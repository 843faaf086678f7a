package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/term"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/dashboard"
	"example.org/saccade/internal/server/metrics"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/mqtt"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/internal/train/lesson"
	"example.org/saccade/models/onnxrt"
)

// remoteControl takes commands and new packs. It is the loop's remote, or a demo in its place.
type remoteControl interface {
	monitor.Remote
	Use(*controller.Seeker) error
}

// server is the plugin that serves the dashboard and reports to the MQTT broker.
type server struct {
	session *session
	monitor *monitor.Monitor
	metrics *metrics.Metrics
	board   *dashboard.Dashboard // nil without --listen
	teacher *lesson.Teacher

	// ctx ends at close and not at a signal, so that the run's last events still get out.
	ctx      context.Context
	cancel   context.CancelFunc
	services sync.WaitGroup
}

// newServer adds one to a session, which closes it.
func newServer(s *session, m *monitor.Monitor) *server {
	srv := &server{session: s, monitor: m, metrics: metrics.New(m)}
	srv.ctx, srv.cancel = context.WithCancel(context.Background())
	s.plugins = append(s.plugins, &Plugin{Attach: srv.attach, Event: srv.event, Close: srv.close})
	return srv
}

func (j *Job) addServer(s *session) (err error) {
	if !j.Watched() {
		return nil
	}
	var broker mqtt.Broker
	if j.MQTT != "" {
		if broker, err = mqtt.ParseBroker(j.MQTT, os.Getenv("SACCADE_MQTT_PASSWORD")); err != nil {
			return cli.Usagef("--mqtt %w", err)
		}
	}
	var remote remoteControl = s.remote
	if j.Synthetic {
		generate, err := j.generator()
		if err != nil {
			return err
		}
		j.demo = demo.New(s.remote.Remote, generate, j.Condition())
		remote = j.demo
	}
	srv := newServer(s, monitor.New(remote, s.seeker, false))
	if j.Listen != "" {
		if srv.teacher, err = j.newTeacher(remote); err != nil {
			return err
		}
		if err := srv.serveDashboard(j.Listen, dashboard.Opts{Teacher: srv.teacher, Demo: j.demo, Stills: j.Synthetic}); err != nil {
			return err
		}
	}
	if j.MQTT != "" {
		srv.serveMQTT(&mqtt.Link{Broker: broker, Name: j.rigName(), Monitor: srv.monitor, Log: cli.Note})
	}
	return nil
}

// Listen takes the address that was given to --listen.
func Listen(given string) (*web.Listener, error) {
	address, err := web.Address(given)
	if err != nil {
		return nil, cli.Usagef("--listen %w", err)
	}
	return web.Listen(address)
}

func (srv *server) serveDashboard(address string, o dashboard.Opts) error {
	listener, err := Listen(address)
	if err != nil {
		return err
	}
	announcement := "dashboard at " + listener.URL()
	if !listener.Local() {
		path, err := userFile("token")
		if err == nil {
			o.Guard.Token, err = web.Token(path)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("an address that other computers can reach needs a token: %w", err), listener.Close())
		}
		if term.IsTerminal(int(os.Stderr.Fd())) { // and never into a log
			announcement += "#token=" + o.Guard.Token
		}
		announcement += " (the token is in " + path + ")"
	}
	o.Monitor, o.Metrics, o.Runtime = srv.monitor, srv.metrics, onnxrt.Open
	srv.board = dashboard.New(o)
	cli.Note(announcement)
	if !srv.session.stdout.JSON { // or the address would scroll away
		srv.session.news = new(monitor.News)
	}
	srv.services.Go(func() {
		if err := listener.Serve(srv.ctx, srv.board); err != nil {
			cli.Complain(fmt.Errorf("the dashboard has ended: %w", err))
		}
	})
	return nil
}

func (srv *server) serveMQTT(to *mqtt.Link) {
	srv.metrics.Gauge("mqtt_connected", "1 while the broker is there, and passes commands on.", func() int {
		if to.Connected() {
			return 1
		}
		return 0
	})
	srv.services.Go(func() { to.Run(srv.ctx) })
}

func (srv *server) attach(loop *controller.Loop) error {
	srv.monitor.Attach(loop, srv.session.source.Name)
	if srv.board != nil {
		srv.metrics.Attach(loop)
		srv.board.Attach(loop)
	}
	return nil
}

func (srv *server) event(e events.Event) {
	srv.monitor.Event(e)
	if srv.board != nil {
		srv.metrics.Event(e)
		srv.board.Event(e)
	}
}

func (srv *server) close() error {
	srv.cancel()
	if srv.teacher != nil {
		srv.teacher.Close()
	}
	srv.services.Wait()
	if srv.board == nil {
		return nil
	}
	return srv.board.Close()
}

// rigName tells rigs on one computer apart by their cameras, and simulations by their seeds and ports.
func (j *Job) rigName() mqtt.Name {
	switch {
	case j.MQTTName != "":
		return j.MQTTName
	case j.Camera != "":
		return mqtt.DefaultName(j.Camera)
	}
	return mqtt.DefaultName(fmt.Sprint(j.Sim, j.Seed, j.Listen))
}
