package scene

import (
	"image"
	"math"
	"math/rand/v2"

	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
)

// FrameSize is that of the trials' pictures.
var FrameSize = image.Pt(640, 480)

// newTrial starts a picture with the widest view of a photograph, or a closer one.
// Trials take the photographs in turn.
func (c *Corpus) newTrial(rng *rand.Rand, index int, size image.Point) *painter {
	p := &painter{Corpus: c, dice: dice{rng}}
	photo := c.photos[index%len(c.photos)]
	shrink := photo.widest(size)
	if index >= len(c.photos) {
		shrink *= p.logUniform(0.5, 1)
	}
	x, y := photo.anywhere(p.dice, size, shrink)
	p.Picture = filled(size, 128)
	photo.show(p.Picture, x, y, shrink, 0, false)
	return p
}

// throughLens ends a trial with a blur of about 0.8 px and noise of about 0.02.
func (p *painter) throughLens() Scene {
	blur := p.uniform(0.5, 1.1)
	p.Picture = opencv.Blur(p.Picture, blur, blur)
	p.addNoise(p.uniform(3, 7))
	return p.Scene
}

// Card returns a 640x480 photograph with one card anywhere in it. The card holds
// one of the corpus's handwritten digits as it is, from 16 to 300 px high.
func (c *Corpus) Card(rng *rand.Rand, index int) Scene { return c.CardAt(rng, index, FrameSize) }

// CardAt is Card at another size, the digit keeping its share of the picture's height.
func (c *Corpus) CardAt(rng *rand.Rand, index int, size image.Point) Scene {
	p := c.newTrial(rng, index, size)
	p.Height = p.logUniform(16, 300) * float64(size.Y) / float64(FrameSize.Y)
	s := p.plainCard()
	halfW, halfH := float64(min(s.Rect.Dx(), size.X))/2, float64(min(s.Rect.Dy(), size.Y))/2
	x, y := p.uniform(halfW, float64(size.X)-halfW), p.uniform(halfH, float64(size.Y)-halfH)
	p.place(s, centred(s.Rect).then(turn(p.uniform(-0.17, 0.17))).then(move(x, y)))
	return p.throughLens()
}

// LoneCard returns a card like Card's by itself, with a digit of some height in its middle.
func LoneCard(rng *rand.Rand, digit mnist.Digit, height float64) *image.Gray {
	p := &painter{Corpus: &Corpus{digits: []mnist.Digit{digit}}, dice: dice{rng}, Scene: Scene{Height: height}}
	return p.plainCard().Gray
}

func (p *painter) plainCard() *sheet {
	size := image.Pt(int(p.Height*p.uniform(1.4, 2)), int(p.Height*p.uniform(1.4, 2)))
	s := &sheet{Gray: filled(size, uint8(p.uniform(170, 255))), ink: p.IntN(80), inkOnly: opaque, script: script{wide: 1}}
	digit := oneOf(p.dice, p.digits)
	p.put(s, newGlyph(digit.Picture()), digit.Label, float64(size.X)/2, float64(size.Y)/2, p.Height)
	return s
}

// Empty returns a 640x480 photograph with no digit. Every fourth has a sheet of
// words in it.
func (c *Corpus) Empty(rng *rand.Rand, index int) Scene {
	p := c.newTrial(rng, index, FrameSize)
	if p.empty = true; index%4 == 3 {
		p.notice()
	}
	return p.throughLens()
}

// notice puts a few lines of words somewhere in the picture.
func (p *painter) notice() {
	w, h := float64(p.Picture.Rect.Dx()), float64(p.Picture.Rect.Dy())
	p.Height = p.logUniform(14, 60)
	s := p.newSheet(p.Height*p.uniform(6, 14), p.Height*p.uniform(2.6, 8), p.Height)
	p.pickScript(s, p.chance(0.2), math.Abs(float64(s.paper-s.ink)))
	p.prose(s)
	p.lay(s, w*p.uniform(0.25, 0.75), h*p.uniform(0.25, 0.75), p.normal(0.08))
}

// Monitor returns the paper's display at contrast 0.7, enlarged 1 to 5 times.
func (c *Corpus) Monitor(rng *rand.Rand, _ int) Scene {
	p := &painter{Corpus: c, dice: dice{rng}}
	p.enlarge(p.display(display.Condition{Contrast: 0.7, Eccentricity: p.uniform(4, 40)}), p.uniform(1, 5))
	return p.throughLens()
}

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
