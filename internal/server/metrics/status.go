package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"example.org/saccade/internal/server/monitor"
)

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
