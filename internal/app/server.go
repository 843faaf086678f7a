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
	"example.org/saccade/internal/server/dashboard"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/server/mqtt"
	"example.org/saccade/internal/server/web"
	"example.org/saccade/internal/sim/demo"
	"example.org/saccade/models/onnxrt"
)

// remoteControl takes commands and new packs. It is the loop's remote, or a demo in its place.
type remoteControl interface {
	monitor.Remote
	Use(*controller.Seeker) error
}

// addServer adds the dashboard and the link to the MQTT broker, if the flags ask for them.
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
	board := dashboard.Opts{Monitor: s.addMonitor(remote, false), Demo: j.demo, Stills: j.Synthetic}
	var link *mqtt.Link
	if j.MQTT != "" {
		link = &mqtt.Link{Broker: broker, Name: j.rigName(), Monitor: board.Monitor, Log: cli.Note}
		board.Connected = link.Connected
	}
	if j.Listen != "" {
		if board.Teacher, err = j.newTeacher(remote); err != nil {
			return err
		}
		if err := s.addDashboard(j.Listen, board); err != nil {
			return err
		}
	}
	if link != nil {
		s.addService(link.Run)
	}
	return nil
}

// addMonitor adds the monitor through which the dashboard and the broker reach the loop.
func (s *session) addMonitor(remote monitor.Remote, replay bool) *monitor.Monitor {
	m := monitor.New(remote, s.seeker, replay)
	s.plugins = append(s.plugins, &Plugin{Event: m.Event, Attach: func(loop *controller.Loop) error {
		m.Attach(loop, s.source.Name)
		return nil
	}})
	return m
}

// addService runs serve until the session closes, and not only until a signal, so that the
// run's last events still get out.
func (s *session) addService(serve func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { serve(ctx) })
	s.plugins = append(s.plugins, &Plugin{Close: func() error {
		cancel()
		running.Wait()
		return nil
	}})
}

// Listen takes the address that was given to --listen.
func Listen(given string) (*web.Listener, error) {
	address, err := web.Address(given)
	if err != nil {
		return nil, cli.Usagef("--listen %w", err)
	}
	return web.Listen(address)
}

func (s *session) addDashboard(address string, o dashboard.Opts) error {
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
	o.Runtime = onnxrt.Open
	board := dashboard.New(o)
	s.plugins = append(s.plugins, &Plugin{Attach: board.Attach, Event: board.Event, Close: board.Close})
	cli.Note(announcement)
	if !s.stdout.JSON { // or the address would scroll away
		s.news = new(monitor.News)
	}
	s.addService(func(ctx context.Context) {
		if err := listener.Serve(ctx, board); err != nil {
			cli.Complain(fmt.Errorf("the dashboard has ended: %w", err))
		}
	})
	return nil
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
