package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record/playback"
	"example.org/saccade/internal/server/dashboard"
	"example.org/saccade/internal/server/metrics"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/mqtt"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/train/lesson"
	"example.org/saccade/models/onnxrt"
)

// linkFlags open a run to browsers and other programs.
type linkFlags struct {
	Listen      string    `placeholder:"ADDR" help:"Serve the dashboard and its API at a PORT on this computer, or with a token at HOST:PORT."`
	TeachEffort float64   `default:"1" placeholder:"TIMES" help:"The --effort for targets that are taught in the dashboard (1)."`
	MQTT        string    `name:"mqtt" placeholder:"URL" help:"Report to the broker at mqtt://[USER[:PASSWORD]@]HOST[:PORT], and take its commands. env:NAME reads the URL from that variable."`
	MQTTName    mqtt.Name `name:"mqtt-name" placeholder:"NAME" help:"This rig's name in the topics (the host's, with a digest)."`
}

// linked reports whether someone may be watching, so that the run should keep real time and go on until it is stopped.
func (f *linkFlags) linked() bool { return f.Listen != "" || f.MQTT != "" }

// steering is the loop's remote, or a demo in its place.
type steering interface {
	monitor.Remote
	Use(*controller.Seeker) error
}

// link is the attendant that serves the dashboard and the broker.
type link struct {
	session *session
	monitor *monitor.Monitor
	metrics *metrics.Metrics
	board   *dashboard.Dashboard // nil without --listen
	teacher *lesson.Teacher
	player  *playback.Player // for a replay

	ctx      context.Context
	cancel   context.CancelFunc
	services sync.WaitGroup
}

// newLink outlasts ctx, so that the run's last events still get out.
func newLink(ctx context.Context, s *session, m *monitor.Monitor) *link {
	l := &link{session: s, monitor: m, metrics: metrics.New(m)}
	l.ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return l
}

func (c *runCommand) openLink(ctx context.Context, s *session) (_ attendant, err error) {
	if !c.linked() {
		return nil, nil
	}
	var broker mqtt.Broker
	if c.MQTT != "" {
		if broker, err = mqtt.ParseBroker(c.MQTT, os.Getenv("SACCADE_MQTT_PASSWORD")); err != nil {
			return nil, wrongCall{fmt.Errorf("--mqtt %w", err)}
		}
	}
	var remote steering = s.remote
	if c.Synthetic {
		if c.demo, err = c.newDemo(s); err != nil {
			return nil, err
		}
		remote = c.demo
	}
	l := newLink(ctx, s, monitor.New(remote, s.seeker, false))
	if c.Listen != "" {
		if l.teacher, err = c.newTeacher(remote); err == nil {
			err = l.serve(c.Listen, dashboard.Opts{Teacher: l.teacher, Demo: c.demo, Stills: c.Synthetic})
		}
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
	}
	if c.MQTT != "" {
		l.report(&mqtt.Link{Broker: broker, Name: c.rigName(), Monitor: l.monitor, Log: note})
	}
	return l, nil
}

// spectator summons a dashboard for a replay, unless the address is empty. It plays the
// loop's frames in real time, and takes no command but to pause them.
func spectator(address string) summons {
	return func(ctx context.Context, s *session) (attendant, error) {
		if address == "" {
			return nil, nil
		}
		player := &playback.Player{Period: time.Second / 30}
		l := newLink(ctx, s, monitor.New(player, s.seeker, true))
		l.player = player
		if err := l.serve(address, dashboard.Opts{Stills: true}); err != nil {
			return nil, errors.Join(err, l.Close())
		}
		return l, nil
	}
}

func note(text string) { complain(errors.New(text)) }

func (l *link) serve(address string, o dashboard.Opts) error {
	listener, err := listen(address)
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
	o.Monitor, o.Metrics, o.Runtime = l.monitor, l.metrics, onnxrt.Open
	l.board = dashboard.New(o)
	if note(announcement); !l.session.out.JSON { // or the address would scroll away
		l.session.out.news = new(monitor.News)
	}
	l.services.Go(func() {
		if err := listener.Serve(l.ctx, l.board); err != nil {
			complain(fmt.Errorf("the dashboard has ended: %w", err))
		}
	})
	return nil
}

func (l *link) report(to *mqtt.Link) {
	l.metrics.Gauge("mqtt_connected", "1 while the broker is there, and passes commands on.", func() int { return map[bool]int{true: 1}[to.Connected()] })
	l.services.Go(func() { to.Run(l.ctx) })
}

func (l *link) Attach(loop *controller.Loop) error {
	if l.player != nil {
		l.player.Source, loop.Source = loop.Source, l.player
	}
	l.monitor.Attach(loop, l.session.source.Name)
	if l.board != nil {
		l.metrics.Attach(loop)
		l.board.Attach(loop)
	}
	return nil
}

func (l *link) Event(e events.Event) {
	if l.monitor.Event(e); l.board != nil {
		l.metrics.Event(e)
		l.board.Event(e)
	}
}

func (l *link) Close() error {
	if l.cancel(); l.teacher != nil {
		l.teacher.Close()
	}
	if l.services.Wait(); l.board == nil {
		return nil
	}
	return l.board.Close()
}

// rigName tells rigs on one computer apart by their cameras, and simulations by their seeds and ports.
func (c *runCommand) rigName() mqtt.Name {
	switch {
	case c.MQTTName != "":
		return c.MQTTName
	case c.Camera != "":
		return mqtt.DefaultName(c.Camera)
	}
	return mqtt.DefaultName(fmt.Sprint(c.Sim, c.Seed, c.Listen))
}
