// Package metrics counts what a loop does, for Prometheus.
package metrics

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

// Metrics serves those of one loop.
type Metrics struct {
	http.Handler
	factory promauto.Factory

	frames, fixations, losses, faults prometheus.Counter
	answers, commands, stages         *prometheus.CounterVec
	latency                           prometheus.Histogram
}

// New returns the metrics of the process and of the loop that m follows.
func New(m *monitor.Monitor) *Metrics {
	const scrapers = 4 // at a time
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	own := prometheus.WrapRegistererWithPrefix("saccade_", registry)
	own.MustRegister(statusCollector{m})
	factory := promauto.With(own)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	metrics := &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapers}), factory: factory,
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
	metrics.Counter("frames_missed_total", "Frames that the loop never saw.", func() uint64 { return m.Status().Missed })
	metrics.Counter("events_dropped_total", "Events that slow readers lost.", m.Dropped)
	return metrics
}

// Counter adds one that is kept elsewhere.
func (m *Metrics) Counter(name, help string, count func() uint64) {
	m.factory.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(count()) })
}

// Gauge adds one that is kept elsewhere.
func (m *Metrics) Gauge(name, help string, level func() int) {
	m.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(level()) })
}

// Attach counts the steps of a loop that is about to run.
func (m *Metrics) Attach(loop *controller.Loop) { loop.Observers = append(loop.Observers, m.step) }

func (m *Metrics) step(s *controller.Step) error {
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

// Event counts an event.
func (m *Metrics) Event(e events.Event) {
	switch e := e.(type) {
	case events.Answer:
		m.answers.WithLabelValues(strconv.FormatBool(e.Found), text(map[bool]string{true: e.Guess}[e.Found])).Inc()
	case events.Sighting:
		if e.Event == events.Lost {
			m.losses.Inc()
		}
	case events.Fault:
		m.faults.Inc()
	}
}

// text makes a label's value of a file's name. The library escapes it, but panics on bad UTF-8.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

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
	gauge(infoDesc, 1, text(status.Source), text(status.Pack))
	for _, state := range monitor.States {
		gauge(stateDesc, map[bool]float64{true: 1}[state == status.State], string(state))
	}
	if status.Head != nil {
		gauge(headDesc, status.Head.Pan, "pan")
		gauge(headDesc, status.Head.Tilt, "tilt")
	}
}
