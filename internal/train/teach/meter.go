package teach

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"example.org/saccade/internal/events"
)

const (
	reading   = "reading"
	reporting = "report"
)

// Progress says how far a teaching has got.
type Progress struct {
	Event string  `json:"event"`
	Stage string  `json:"stage"`
	Done  float64 `json:"done"` // from 0 to 1
	// SecondsLeft is null until the training has begun.
	SecondsLeft *float64 `json:"seconds_left"`
}

func (p Progress) String() string {
	if p.SecondsLeft == nil {
		return p.Stage
	}
	return fmt.Sprintf("%s, about %v left", p.Stage, time.Duration(*p.SecondsLeft)*time.Second)
}

// share is a stage's expected part of the time, in any unit.
type share struct {
	stage string
	cost  float64
}

// meter joins the stages' progress into one.
type meter struct {
	shares []share // in order
	tell   func(Progress)

	mu     sync.Mutex
	began  time.Time // after the reading, whose speed says nothing of the rest
	worked float64   // since then; what a checkpoint saves is not
	told   time.Time
}

// stageMeter is a train.Meter.
type stageMeter struct {
	*meter
	index, total, done int
}

func (m *meter) stage(name string, total int) *stageMeter {
	if name != reading && m.began.IsZero() {
		m.began = time.Now()
	}
	m.told = time.Time{}
	return &stageMeter{meter: m, index: slices.IndexFunc(m.shares, func(s share) bool { return s.stage == name }), total: total}
}

func (s *stageMeter) Describe(string) {}

func (s *stageMeter) Add(steps int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += steps
	cost, all, left := s.shares[s.index].cost, 0.0, 0.0
	if s.worked += cost * float64(steps) / float64(s.total); time.Since(s.told) < time.Second {
		return nil
	}
	for i, other := range s.shares {
		all, left = all+other.cost, left+other.cost*float64(count(i > s.index))
	}
	left += cost * (1 - float64(s.done)/float64(s.total))
	p := Progress{Event: "progress", Stage: s.shares[s.index].stage, Done: events.Round(1-left/all, 3)}
	if s.index == 0 {
		p.Stage = fmt.Sprintf("%s %d of %d", reading, s.done, s.total)
	} else if s.worked > all/100 {
		p.SecondsLeft = new(events.Round(time.Since(s.began).Seconds()*left/s.worked, 0))
	}
	s.told = time.Now()
	s.tell(p)
	return nil
}
