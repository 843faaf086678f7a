package whole

import (
	"fmt"
	"strings"
	"time"

	"example.org/saccade/internal/events"
)

// Cost is one row of the table.
type Cost struct {
	Event string `json:"event"`
	Part  Part   `json:"part"`
	Name  string `json:"name"`
	// Micros is the CPU time of each of Count things, not counting the program's start.
	Micros float64 `json:"micros"`
	Per    string  `json:"per"`
	Count  int     `json:"count"`
	Stages []Stage `json:"stages,omitempty"`
	Runs   *Runs   `json:"runs,omitempty"`
	// Core is the share of one core that a live loop takes.
	Core float64 `json:"core,omitempty"`
	// These are of a whole process, its start included.
	Seconds    float64 `json:"seconds,omitempty"`
	CPUSeconds float64 `json:"cpu_seconds,omitempty"`
	MB         float64 `json:"mb,omitempty"`
	// Growth compares it with a tenth of the input.
	Growth *Growth `json:"growth,omitempty"`
}

// Stage is a part of a Cost's Micros.
type Stage struct {
	Name   string  `json:"name"`
	Micros float64 `json:"micros"`
}

// Runs is how often each network runs for one thing, which is the same on any computer.
type Runs struct {
	What  float64 `json:"what"`
	Where float64 `json:"where"`
}

// Growth is the ratios of two whole processes.
type Growth struct {
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds"`
	MB         float64 `json:"mb,omitempty"`
}

func micros(d time.Duration, count int) float64 {
	return events.Round(d.Seconds()*1e6/float64(count), 1)
}

func (c Cost) String() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%-9s %-52s %9.2f ms a %-7s", c.Part, c.Name, c.Micros/1000, c.Per)
	if c.MB > 0 {
		fmt.Fprintf(&line, " %4.0f MB", c.MB)
	}
	if c.Core > 0 {
		fmt.Fprintf(&line, "  %.1f%% of a core", 100*c.Core)
	} else if c.Seconds > 0 {
		fmt.Fprintf(&line, "  %d in %.2f s", c.Count, c.Seconds)
	}
	if g := c.Growth; g != nil {
		fmt.Fprintf(&line, ": %.1fx the time, %.1fx the CPU, %.2fx the memory", g.Seconds, g.CPUSeconds, g.MB)
	}
	if r := c.Runs; r != nil {
		fmt.Fprintf(&line, "  %g What, %g Where", r.What, r.Where)
	}
	var stages []string
	for _, s := range c.Stages {
		stages = append(stages, fmt.Sprintf("%s %.2f", s.Name, s.Micros/1000))
	}
	if stages != nil {
		fmt.Fprintf(&line, "  (%s)", strings.Join(stages, ", "))
	}
	return strings.TrimSpace(line.String())
}
