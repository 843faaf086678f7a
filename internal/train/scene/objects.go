package scene

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/labelled"
)

// objectPainter makes one scene of a lesson. A mark's Height is its longer side.
type objectPainter struct {
	painter
	objects *Objects
	canvas  *image.RGBA
}

// Practice returns a scene to learn from. An empty one has no target.
func (o *Objects) Practice(rng *rand.Rand, empty bool) Scene {
	size := image.Pt(256, 208)
	s := o.newPainter(rng, size, empty)
	if s.chance(o.displayShare) {
		return s.inClutter()
	}
	s.setHeight(s.logUniform(24, 44))
	if s.chance(0.2) { // a frame that a target all but fills
		tall := s.Height * s.logUniform(1.05, 4)
		s.canvas = newSprite(image.Pt(int(tall*s.logUniform(1, 1.8)), int(tall)), colourAt(s.canvas, 0, 0))
	}
	s.paintBackdrop()
	s.scatter()
	return s.develop()
}

// Trial returns a picture of some size with one crop anywhere in it, from 24 px to
// most of the picture long. With no crop it is empty.
func (o *Objects) Trial(rng *rand.Rand, size image.Point, c *Crop) Scene {
	for tries := 5; ; tries-- { // for a backdrop against which it shows
		s := o.newPainter(rng, size, c == nil)
		s.setHeight(24)
		if s.paintBackdrop(); c == nil {
			return s.develop()
		}
		extent := s.logUniform(24, 0.7*float64(size.Y))
		s.setTarget(c, spot{s.uniform(extent/2, float64(size.X)-extent/2), s.uniform(extent/2, float64(size.Y)-extent/2), extent, s.lean()}, false)
		if s.Marks[0].Label != Unsure || tries == 0 {
			s.Marks[0].Label = c.Label
			return s.develop()
		}
	}
}

func (s *objectPainter) setHeight(height float64) {
	s.Height, s.blur = height, height*[...]float64{s.uniform(0, 0.015), s.uniform(0.015, 0.04), s.uniform(0.04, 0.07)}[s.pick(58, 32, 10)]
}

// inClutter paints the paper's display. It holds targets only if they are inky.
func (s *objectPainter) inClutter() Scene {
	shown := display.Scene{Background: oneOf(s.dice, s.clutter).Shuffled(s.Rand)}
	if !s.empty && len(s.digits) > 0 {
		shown.Targets = display.Condition{Contrast: s.uniform(0.28, 0.85), Eccentricity: 44 * math.Sqrt(s.Float64()), Targets: 2 + s.IntN(display.MaxTargets-1)}.Draw(s.Rand, s.digits)
	}
	s.Picture, s.Height = image.NewGray(display.Bounds), mnist.Side
	new(display.Painter).Paint(s.Picture, display.Bounds, &shown)
	for _, t := range shown.Targets {
		s.Marks = append(s.Marks, Mark{X: float64(t.Centre.X), Y: float64(t.Centre.Y), Height: mnist.Side, Label: t.Label})
	}
	if s.blur = s.uniform(0, 0.9); s.chance(0.25) {
		s.photograph()
	}
	return s.Scene
}

// paintBackdrop covers the canvas with one of the user's places, a photograph or a plain wall.
func (s *objectPainter) paintBackdrop() {
	o := s.objects
	if len(o.places) > 0 && s.chance(0.45) {
		oneOf(s.dice, o.places).show(s.dice, s.canvas, s.logUniform(0.15, 1.1), s.normal(0.1), s.chance(0.3))
		s.relight(0.5).apply(s.canvas)
		return
	}
	switch {
	case s.chance(o.clutterShare):
		clutter := image.NewGray(display.Bounds)
		new(display.Painter).Paint(clutter, display.Bounds, &display.Scene{Background: oneOf(s.dice, s.clutter).Shuffled(s.Rand)})
		within := labelled.Fit(clutter.SubImage(display.Bounds.Inset(display.Size/6)), display.Size, labelled.Average) // the round mask
		zoom := s.Height / mnist.Side
		tile(s.canvas, within, stretch(zoom, zoom, 0))
	case s.chance(0.1):
		hue(0, 0.4*s.Float64()).apply(s.canvas)
	default:
		s.showStock(s.canvas, s.logUniform(0.4, 2.5))
	}
}

// showStock covers a picture with part of a photograph. There are few of those, so
// their colours and angles are varied far.
func (s *objectPainter) showStock(picture *image.RGBA, share float64) {
	tilt, shift, contrast := s.normal(0.1), s.normal(0.15), s.logUniform(0.6, 1.4)
	if s.chance(0.5) {
		tilt = s.uniform(-math.Pi, math.Pi)
	}
	if s.chance(0.5) {
		shift = s.uniform(-math.Pi, math.Pi)
	}
	oneOf(s.dice, s.objects.stock).show(s.dice, picture, share, tilt, s.chance(0.5))
	if s.chance(0.2) {
		contrast = -contrast
	}
	hue(shift, s.logUniform(0.4, 1.6)*math.Copysign(1, contrast)).lit(colour{contrast, contrast, contrast}, 120*(1-contrast)+s.normal(20)).apply(picture)
}

// relight returns a change of light and camera. At strength 1 a target stays itself.
func (s *objectPainter) relight(strength float64) tone {
	contrast, gain := math.Pow(s.logUniform(0.6, 1.15), strength), math.Pow(s.logUniform(0.75, 1.35), strength)
	cast := colour{1 + s.normal(0.04), 1 + s.normal(0.02), 1 + s.normal(0.05)}
	return hue(s.normal(0.1*strength), math.Pow(s.logUniform(0.7, 1.35), strength)).lit(cast.times(gain*contrast), gain*(1-contrast)*s.uniform(0, 170))
}

// spot is where something is put: its centre, longer side and tilt.
type spot struct{ x, y, extent, tilt float64 }

// lean returns a target's tilt, which is mostly slight.
func (s *objectPainter) lean() float64 {
	if s.chance(0.4) {
		return s.normal(min(s.objects.Turn/3, 0.08))
	}
	return s.uniform(-s.objects.Turn, s.objects.Turn)
}

// scatter deals targets and lures over a loose grid, thinly or thickly.
func (s *objectPainter) scatter() {
	size, pitch := s.canvas.Rect.Size(), s.Height*s.uniform(1.3, 1.7)
	cols, rows := max(int(float64(size.X)/pitch), 1), max(int(float64(size.Y)/pitch), 1)
	spots := make([]spot, 1+int(float64(cols*rows-1)*s.uniform(0.25, 1)))
	crops := make([]*Crop, len(spots))
	for i, cell := range s.Perm(cols * rows)[:len(spots)] {
		spots[i], crops[i] = spot{
			(float64(cell%cols) + 0.5 + s.normal(0.08)) * float64(size.X) / float64(cols), (float64(cell/cols) + 0.5 + s.normal(0.08)) * float64(size.Y) / float64(rows),
			min(s.Height*s.logUniform(0.9, 1.15), float64(size.Y)), s.lean(),
		}, s.objects.anyCrop(s.dice)
		// Lures lie on a crop's own ground as often as targets do, so that it tells nothing.
		if s.chance(0.12) {
			s.spreadGround(crops[i], spots[i])
		}
	}
	for i, at := range spots {
		switch c := crops[i]; {
		case s.empty && s.chance(0.4):
		case s.empty || i > 0 && s.chance(0.25):
			s.setLure(c, at)
		case c.Width < 0.55 && s.chance(0.2): // narrow things stand side by side
			sin, cos := math.Sincos(at.tilt)
			apart := c.Width * at.extent * s.uniform(0.55, 0.8)
			s.setTarget(c, spot{at.x - apart*cos, at.y - apart*sin, at.extent, at.tilt}, true)
			s.setTarget(s.objects.anyCrop(s.dice), spot{at.x + apart*cos, at.y + apart*sin, at.extent, at.tilt}, true)
		default:
			s.setTarget(c, at, true)
		}
	}
}

func (s *objectPainter) spreadGround(c *Crop, at spot) {
	times := s.uniform(1.5, 3)
	if ground := c.ground(times); ground != nil {
		feather(s.dice, ground)
		s.relight(0.4).apply(ground)
		long := times * at.extent
		paste(s.canvas, ground, centred(ground.Rect).then(stretch(long/float64(ground.Rect.Dx()), long*c.Height/float64(ground.Rect.Dy()), 0)).
			then(turn(at.tilt)).then(move(at.x, at.y)))
	}
}

// setTarget puts a crop into the scene as it might be seen. A hard one may be partly hidden.
func (s *objectPainter) setTarget(c *Crop, at spot, hard bool) {
	picture := c.sized(at.extent)
	c.part(s.dice, picture)
	s.relight(1).apply(picture)
	// One that its backdrop drowns would teach the networks to imagine it.
	const shows = 16
	drowned := s.set(picture, at) < shows
	if hard && s.chance(0.3) {
		s.hide(c, at)
	}
	mark, size := Mark{X: at.x, Y: at.y, Height: at.extent, Label: c.Label}, s.canvas.Rect.Size()
	const narrow, most = 0.6, 2 // the share of its length below which a target is; how much a step across can count
	counts, across := min(max(narrow/min(c.Width, c.Height), 1), most), at.tilt+math.Pi/2*float64(count(c.Width > c.Height))
	mark.thin = camera.Offset{X: math.Sqrt(counts*counts-1) * math.Cos(across), Y: math.Sqrt(counts*counts-1) * math.Sin(across)}
	if drowned || min(at.x, float64(size.X)-at.x) < 0.35*c.Width*at.extent || min(at.y, float64(size.Y)-at.y) < 0.35*c.Height*at.extent {
		mark.Label = Unsure
	}
	s.Marks = append(s.Marks, mark)
}

// set pastes a picture as seen from some way to one side, and returns how well it shows.
func (s *objectPainter) set(picture *image.RGBA, at spot) float64 {
	place, squeeze := centred(picture.Rect), s.logUniform(0.92, 1.08)
	if s.chance(0.6) {
		place, squeeze = place.then(keystone(s.normal(0.15)/at.extent, s.normal(0.15)/at.extent)).then(stretch(1, 1, s.normal(0.08))), s.logUniform(0.75, 1.25)
	}
	// With one label nothing can be mistaken for its mirror image, and animals face both ways.
	flip := float64(1 - 2*count(len(s.objects.Crops) == 1 && s.chance(0.2)))
	across, down := squeeze, 1.0
	if size := picture.Rect.Size(); size.X > size.Y { // the longer side keeps its length
		across, down = 1, squeeze
	} else if size.X == size.Y {
		across, down = math.Sqrt(squeeze), 1/math.Sqrt(squeeze)
	}
	return paste(s.canvas, picture, place.then(stretch(flip*across, down, 0)).then(turn(at.tilt)).then(move(at.x, at.y)))
}

// hide puts something in front of up to a third of a target.
func (s *objectPainter) hide(c *Crop, at spot) {
	w, h := c.Width*at.extent, c.Height*at.extent
	share := s.uniform(0.3, 0.8)
	thing := newSprite(image.Pt(int(w*share*s.logUniform(0.7, 1.4)), int(h*share*s.logUniform(0.7, 1.4))), colour{})
	s.showStock(thing, s.logUniform(0.03, 0.3))
	if s.chance(0.5) {
		feather(s.dice, thing)
	}
	sin, cos := math.Sincos(s.uniform(0, 2*math.Pi))
	paste(s.canvas, thing, centred(thing.Rect).then(move(0.5*w*cos, 0.5*h*sin)).then(turn(at.tilt)).then(move(at.x, at.y)))
}

// setLure puts in something that has a part of what makes a crop itself: its outline,
// its colours, its pattern or only its being pasted in.
func (s *objectPainter) setLure(c *Crop, at spot) {
	own := c.sized(at.extent)
	picture, single := newSprite(own.Rect.Size(), colour{}), len(s.objects.Crops[c.Label]) <= few
	s.showStock(picture, s.logUniform(0.1, 1))
	switch kind, other := s.pick(30, 20, 15, 35), hue(s.uniform(1.2, 2*math.Pi-1.2), float64(count(s.chance(0.85)))); {
	case kind == 0 && single:
		mask(picture, func(i int, _, _ float64) float64 { return float64(own.Pix[4*i+3]) / 255 })
		c.part(s.dice, picture)
	case kind == 1 && s.objects.Colour && s.objects.foreign(other.of(meanColour(own))):
		other.apply(own)
		picture = own
		c.part(s.dice, picture)
	case kind == 2 && single:
		picture = s.scramble(c, at.extent)
	default:
		if s.chance(0.5) {
			mean := meanColour(own)
			hue(0, 0.3*s.Float64()).lit(mean.times(1/(meanColour(picture).grey()+1)), 0).apply(picture)
		}
		if picture = opencv.ResizeRGBA(picture, image.Pt(int(at.extent*s.logUniform(0.3, 1.3)), int(at.extent*s.logUniform(0.3, 1.3)))); s.chance(0.5) {
			feather(s.dice, picture)
		}
	}
	s.relight(1).apply(picture)
	s.set(picture, at)
	s.Marks = append(s.Marks, Mark{X: at.x, Y: at.y, Height: at.extent, Label: Lure})
}

// foreign reports whether a colour's tint is clearly that of no target.
func (o *Objects) foreign(c colour) bool {
	const clearly = 0.2
	tint := func(c colour) colour { return c.times(1 / (c.grey() + 20)) }
	return !slices.ContainsFunc(o.colours, func(own colour) bool {
		a, b := tint(own), tint(c)
		return a.apart(colour{b[0] + a.grey() - b.grey(), b[1] + a.grey() - b.grey(), b[2] + a.grey() - b.grey()}) < clearly
	})
}

// scramble returns a heap of a crop's pieces.
func (s *objectPainter) scramble(c *Crop, extent float64) *image.RGBA {
	heap, whole := image.NewRGBA(image.Rect(0, 0, int(1.4*extent), int(1.4*extent))), colourPhoto{c.sized(extent)}
	for range 3 + s.IntN(6) {
		piece := image.NewRGBA(image.Rect(0, 0, 2+int(extent*s.uniform(0.15, 0.6)), 2+int(extent*s.uniform(0.15, 0.6))))
		whole.show(s.dice, piece, s.uniform(0.25, 0.55), s.uniform(-math.Pi, math.Pi), s.chance(0.5))
		paste(heap, piece, centred(piece.Rect).then(turn(s.normal(0.5))).then(move(extent*s.uniform(0.3, 1.1), extent*s.uniform(0.3, 1.1))))
	}
	return heap
}
