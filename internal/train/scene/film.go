package scene

import (
	"image"
	"math"
	"math/rand/v2"
)

// FrameRate is that of films, in frames a second.
const FrameRate = 30

// Film returns the frames of a hand-held camera that drifts over a photograph,
// turning and zooming. With a card, that wanders through the frame; without, every
// fourth film has a sheet of words on the photograph.
func (c *Corpus) Film(rng *rand.Rand, index int, card bool) func(frame int) Scene {
	set := c.newTrial(rng, index, FrameSize.Mul(3).Div(2))
	if set.empty = true; !card && index%4 == 3 {
		set.notice()
	}
	world := set.Picture
	set.Height = set.logUniform(16, 200)
	held := set.plainCard()
	// Each sway is a sine with a period of some seconds.
	var periods, phases [7]float64
	for i := range periods {
		periods[i], phases[i] = FrameRate*set.uniform(3, 9), set.uniform(0, 2*math.Pi)
	}
	return func(frame int) Scene {
		sway := func(i int) float64 { return math.Sin(2*math.Pi*float64(frame)/periods[i] + phases[i]) }
		p := &painter{Corpus: c, dice: set.dice, Scene: Scene{Picture: filled(FrameSize, 128), Height: set.Height}}
		w, h, zoom := float64(FrameSize.X), float64(FrameSize.Y), 1.15+0.15*sway(0)
		draw(p.Picture, world, centred(world.Rect).then(move(0.2*w*sway(1), 0.17*h*sway(2))).then(turn(0.06*sway(3))).
			then(stretch(zoom, zoom, 0)).then(move(w/2, h/2)), opaque)
		if card {
			room := 1.3 * set.Height
			p.place(held, centred(held.Rect).then(turn(0.15*sway(4))).then(stretch(zoom, zoom, 0)).
				then(move(w/2+(w/2-0.6*room)*sway(5), h/2+(h/2-0.7*room)*sway(6))))
		}
		return p.throughLens()
	}
}

// centred moves an area's middle to the origin.
func centred(area image.Rectangle) warp { return move(-float64(area.Dx())/2, -float64(area.Dy())/2) }
