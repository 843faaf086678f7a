package search

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
	"example.org/saccade/retina"
)

// memoryless is the paper's rule: What's confidence in this glimpse against
// Where's best promise for the next.
type memoryless struct {
	traits   *models.Traits
	prior    []float64 // eq. 4, for each motor cell
	weighted []float64

	answer Answer
	best   Prospect
}

func newMemoryless(t *models.Traits) *memoryless {
	prior := make([]float64, t.Motor.Cells())
	for cell := range prior {
		prior[cell] = math.Pow(t.Motor.Offset(cell).Length(), t.Decision.PriorExponent)
	}
	return &memoryless{traits: t, prior: prior, weighted: make([]float64, len(prior))}
}

func (m *memoryless) begin(v world.View, expected *Answer) camera.Gaze {
	m.answer, m.best = Answer{}, Prospect{}
	return firstGaze(m.traits, v, expected)
}

func (m *memoryless) read(g *models.Glimpse, v world.View) {
	label, presence := floats.MaxIdx(g.Labels), Chance(g.Presence)
	m.answer = Answer{
		Found: presence > 0.5, Guess: m.traits.Labels[label], Confidence: presence * g.Labels[label],
		Presence: presence, Gaze: v.World(g.Gaze.Shifted(g.Offset)),
	}
	m.best = Prospect{Now: m.answer.Confidence}
}

func (m *memoryless) wantsSurvey(last bool) bool { return !last }

func (m *memoryless) survey(g *models.Glimpse, v world.View) {
	if len(g.Peaks) > 0 {
		total := 1.0
		for _, peak := range g.Peaks {
			total += peak.Odds
		}
		m.best.Gaze, m.best.Next = v.World(g.Gaze.Shifted(g.Peaks[0].Offset)), g.Peaks[0].Odds/total*m.traits.Decision.Evidence.Accuracy
		return
	}
	cell := floats.MaxIdx(floats.MulTo(m.weighted, g.Map, m.prior))
	saccade := m.traits.Motor.Offset(cell)
	if m.traits.Decision.Policy == models.Mean {
		saccade = logPolarMean(m.traits.Motor, m.weighted)
	}
	m.best.Gaze, m.best.Next = v.World(g.Gaze.Shifted(saccade)), g.Map[cell]
	// A What that reads targets well off centre says little of where they are.
	if !m.traits.GivesOffset && saccade.Length() < float64(m.traits.FoveaSize)/2 {
		m.answer.Gaze = m.best.Gaze
	}
}

func (m *memoryless) prospect() Prospect { return m.best }

func (m *memoryless) commit(camera.Gaze) {}

func (m *memoryless) answers(to []Answer) []Answer { return append(to, m.answer) }

func (m *memoryless) posterior() Posterior { return Posterior{} }

// logPolarMean is eq. 6: the mean ring, at the circular mean of the azimuths.
func logPolarMean(motor retina.Grid, weights []float64) camera.Offset {
	var ring, sin, cos float64
	for cell, w := range weights {
		s, c := math.Sincos(motor.Angle(cell))
		ring, sin, cos = ring+w*float64(cell/motor.Azimuths), sin+w*s, cos+w*c
	}
	return retina.Polar(motor.Radius(ring/max(floats.Sum(weights), math.SmallestNonzeroFloat64)), math.Atan2(sin, cos))
}
