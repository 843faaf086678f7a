package display

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/internal/sim/mnist"
)

// Varied is a contrast or an eccentricity that is drawn for each trial, as in the
// paper's training.
const Varied = -1

// MaxTargets is how many digits are sure to fit in a display.
const MaxTargets = 4

// Condition describes a series of trials.
type Condition struct {
	Contrast     float64
	Eccentricity float64 // of the first digit, in pixels
	Targets      int     // digits in a display that is not empty; 0 means 1
	Absent       float64 // the share of empty displays
	Lens         bool
}

// Trial is a display and its truth.
type Trial struct {
	Picture *image.Gray
	Targets []Target // none in an empty display
}

// Generator makes trials. It belongs to one goroutine.
type Generator struct {
	digits  []mnist.Digit
	weaver  *Weaver
	painter Painter
}

// NewGenerator returns a generator that shows the given digits.
func NewGenerator(digits []mnist.Digit, c Clutter) *Generator {
	return &Generator{digits: digits, weaver: NewWeaver(c)}
}

// Trial returns one trial of a series. It depends on its arguments alone.
func (g *Generator) Trial(seed uint64, index int, c Condition) Trial {
	cell := math.Float64bits(c.Contrast)*0x9e3779b97f4a7c15 + math.Float64bits(c.Eccentricity+math.Pi)*0xbf58476d1ce4e5b9
	rng := rand.New(rand.NewPCG(seed, cell+uint64(index)))
	scene := Scene{Background: g.weaver.Draw(rng)}
	if rng.Float64() >= c.Absent {
		scene.Targets = c.Draw(rng, g.digits)
	}
	if c.Lens {
		scene.Lens = StandardLens(rng)
	}
	trial := Trial{Picture: image.NewGray(Bounds), Targets: scene.Targets}
	g.painter.Paint(trial.Picture, Bounds, &scene)
	return trial
}

// Draw picks and places the digits of one display. Those after the first lie
// anywhere within 40 px of the centre where their boxes' centres are a box apart.
func (c Condition) Draw(rng *rand.Rand, digits []mnist.Digit) []Target {
	const farthest = 40
	if c.Contrast == Varied {
		c.Contrast = 0.3 + 0.4*rng.Float64()
	}
	if c.Eccentricity == Varied {
		c.Eccentricity = min(math.Abs(30*rng.NormFloat64()), farthest)
	}
	var targets []Target
	for e := c.Eccentricity; len(targets) < max(c.Targets, 1); e = farthest * math.Sqrt(rng.Float64()) {
		centre := Place(e, 2*math.Pi*rng.Float64())
		crowds := func(t Target) bool {
			return math.Hypot(float64(t.Centre.X-centre.X), float64(t.Centre.Y-centre.Y)) < mnist.Side
		}
		if !slices.ContainsFunc(targets, crowds) {
			targets = append(targets, Target{digits[rng.IntN(len(digits))], centre, c.Contrast})
		}
	}
	return targets
}
