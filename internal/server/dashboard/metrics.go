package dashboard

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/monitor"
)

// metrics counts what a loop does, and serves that to Prometheus.
type metrics struct {
	http.Handler

	frames, fixations, losses, faults prometheus.Counter
	answers, commands, stages         *prometheus.CounterVec
	latency                           prometheus.Histogram
}

// newMetrics returns those of the process, of a dashboard and of its loop.
func newMetrics(d *Dashboard) *metrics {
	const scrapers = 4 // at a time
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	own := prometheus.WrapRegistererWithPrefix("saccade_", registry)
	own.MustRegister(statusCollector{d.opts.Monitor})
	factory := promauto.With(own)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	// These are kept elsewhere, and read at each scrape.
	total := func(name, help string, count func() uint64) {
		factory.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(count()) })
	}
	total("frames_missed_total", "Frames that the loop never saw.", func() uint64 { return d.opts.Monitor.Status().Missed })
	total("events_dropped_total", "Events that slow readers lost.", d.opts.Monitor.Dropped)
	total("frames_shown_total", "Frames that the loop handed over for viewing.", d.publisher.published.Load)
	total("pictures_encoded_total", "Frames that were encoded for viewers.", d.renderer.encoded.Load)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "viewers", Help: "Streams, and pages that are waiting for a picture."},
		func() float64 { return float64(d.limit.count()) })
	if connected := d.opts.Connected; connected != nil {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "mqtt_connected", Help: "1 while the broker is there, and passes commands on."},
			func() float64 { return oneIf(connected()) })
	}
	return &metrics{
		Handler:   promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapers}),
		frames:    counter("frames_total", "Frames that the loop took.").WithLabelValues(),
		fixations: counter("fixations_total", "Fixations, in searching and following.").WithLabelValues(),
		losses:    counter("losses_total", "Targets that were lost.").WithLabelValues(),
		faults:    counter("faults_total", "Faults of the camera and the head.").WithLabelValues(),
		answers:   counter("answers_total", "Answers. The label is empty if nothing was found.", "found", "label"),
		commands:  counter("commands_total", "Commands that the loop carried out.", "command"),
		stages:    counter("stage_seconds_total", "Time spent in each stage of a fixation.", "stage"),
		latency: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "frame_seconds", Help: "The loop's work on a frame.", Buckets: prometheus.ExponentialBuckets(125e-6, 2, 12),
		}),
	}
}

func (m *metrics) step(s *controller.Step) error {
	for _, c := range s.Commands {
		if c.Check() == nil { // a user's
			m.commands.WithLabelValues(string(c.Kind)).Inc()
		}
	}
	if s.Frame == nil {
		return nil
	}
	m.frames.Inc()
	m.fixations.Add(float64(s.Fixations))
	m.latency.Observe(s.Computed.Seconds())
	for stage, spent := range map[string]time.Duration{
		"retina": s.Stages.Retina, "where": s.Stages.Where, "fovea": s.Stages.Fovea, "what": s.Stages.What, "decision": s.Stages.Decision,
	} {
		m.stages.WithLabelValues(stage).Add(spent.Seconds())
	}
	return nil
}

func (m *metrics) event(e events.Event) {
	switch e := e.(type) {
	case events.Answer:
		var label string
		if e.Found {
			label = e.Guess
		}
		m.answers.WithLabelValues(strconv.FormatBool(e.Found), labelValue(label)).Inc()
	case events.Sighting:
		if e.Event == events.Lost {
			m.losses.Inc()
		}
	case events.Fault:
		m.faults.Inc()
	}
}

// labelValue makes a label's value of a file's name. The library escapes it, but panics on bad UTF-8.
func labelValue(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var (
	infoDesc  = prometheus.NewDesc("info", "The source and the pack in use.", []string{"source", "pack"}, nil)
	stateDesc = prometheus.NewDesc("state", "1 for the state that the loop is in.", []string{"state"}, nil)
	headDesc  = prometheus.NewDesc("head_degrees", "Where the head points, positive right and up.", []string{"axis"}, nil)
)

// statusCollector reads the status at each scrape.
type statusCollector struct{ monitor *monitor.Monitor }

func (statusCollector) Describe(to chan<- *prometheus.Desc) {
	to <- infoDesc
	to <- stateDesc
	to <- headDesc
}

func (c statusCollector) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	status := c.monitor.Status()
	gauge(infoDesc, 1, labelValue(status.Source), labelValue(status.Pack))
	for _, state := range monitor.States {
		gauge(stateDesc, oneIf(state == status.State), string(state))
	}
	if status.Head != nil {
		gauge(headDesc, status.Head.Pan, "pan")
		gauge(headDesc, status.Head.Tilt, "tilt")
	}
}
