// Package scene paints pictures like a real camera's, with known targets in them, in
// front of photographs and seen through imperfect optics. A Corpus paints digits on
// cards, tables, pages and signs, in grey. Objects paints a user's own targets.
package scene

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/camera"
)

// The labels of marks that are not targets.
const (
	// Lure is a letter, symbol or object that might be taken for a digit.
	Lure = -1
	// Unsure is a target that is partly hidden. Neither finding it nor missing it is wrong.
	Unsure = -2
)

// Mark is something that was drawn, and where.
type Mark struct {
	X, Y, Height float64
	Label        int // a target's, Lure or Unsure
	// thin points across a narrow target, and is as long as a step that way counts extra.
	thin camera.Offset
}

// Away returns how far a gaze is from the mark, in heights. A step across a narrow
// target counts for more than one along it, as it leaves the target sooner.
func (m Mark) Away(g camera.Gaze) float64 {
	dx, dy := m.X-g.X, m.Y-g.Y
	return math.Hypot(math.Hypot(dx, dy), dx*m.thin.X+dy*m.thin.Y) / m.Height
}

// Gaze returns the gaze that centres the mark, and shows it so many retina pixels high.
func (m Mark) Gaze(height float64) camera.Gaze {
	return camera.Gaze{X: m.X, Y: m.Y, Scale: m.Height / height}
}

// Scene is a picture and its truth.
type Scene struct {
	Picture *image.Gray
	Chroma  [2]*image.Gray // Cb and Cr at half the size, or nil in a grey scene
	Marks   []Mark
	// Height is about that of its digits. The blur is in proportion to it.
	Height float64
}

// Frame returns the picture, in colour if it has any.
func (s *Scene) Frame() camera.Frame {
	f := camera.FromGray(s.Picture)
	if cb, cr := s.Chroma[0], s.Chroma[1]; cb != nil {
		f.Format, f.Planes[1], f.Planes[2] = camera.YUV420, camera.Plane{Pix: cb.Pix, Stride: cb.Stride}, camera.Plane{Pix: cr.Pix, Stride: cr.Stride}
	}
	return f
}

// painter makes one scene.
type painter struct {
	*Corpus
	dice
	Scene
	empty bool    // no digit may be drawn
	blur  float64 // that the optics will add, in pixels
}

// Practice returns a scene to learn from. An empty one has no digit.
func (c *Corpus) Practice(rng *rand.Rand, empty bool) Scene {
	p := &painter{Corpus: c, dice: dice{rng}, empty: empty}
	p.Height = p.logUniform(14, 36)
	p.blur = p.Height * [...]float64{p.uniform(0, 0.03), p.uniform(0.025, 0.075), p.uniform(0.075, 0.13)}[p.pick(45, 36, 19)]
	size := image.Pt(320, 240)
	if p.chance(0.3) { // a frame that the digits all but fill
		tall := p.Height * p.logUniform(1.15, 6)
		size = image.Pt(int(tall*p.logUniform(0.7, 2)), int(tall))
	}
	if p.chance(0.17) {
		p.monitor(size)
		return p.Scene
	}
	p.Picture = p.backdrop(size)
	switch kind := p.pick(46, 15, 14, 10, 8, 7); {
	case empty && p.chance(0.6): // the photograph alone
	case kind == 0 || size.Y < int(3*p.Height):
		p.scatterCards()
	case kind == 1:
		p.layPage(p.table)
	case kind == 2:
		p.layPage(p.prose)
	case kind == 3:
		p.layPage(p.notes)
	case kind == 4:
		p.scatterSigns()
	default:
		p.layPage(p.prose)
		p.scatterCards()
	}
	p.light()
	p.photograph()
	return p.Scene
}

// backdrop returns part of a photograph, at any zoom and mostly upright.
func (p *painter) backdrop(size image.Point) *image.Gray {
	picture, photo := filled(size, uint8(p.IntN(256))), p.photos[p.IntN(len(p.photos))]
	turn := p.normal(0.08)
	if p.chance(0.25) {
		turn = p.uniform(-math.Pi, math.Pi)
	}
	widest := photo.widest(size)
	shrink := p.logUniform(min(widest, max(0.6, widest/8)), widest)
	x, y := photo.anywhere(p.dice, size, shrink)
	photo.show(picture, x, y, shrink, turn, p.chance(0.5))
	if p.chance(0.08) {
		for i, v := range picture.Pix {
			picture.Pix[i] = 255 - v
		}
	}
	return picture
}

// layPage puts one large sheet in the middle of the picture, which it may overfill.
func (p *painter) layPage(write func(s *sheet)) {
	size, tilt := p.Picture.Rect.Size(), p.tilt()
	if p.chance(0.6) {
		tilt /= 3
	}
	s := p.newSheet(float64(size.X)*p.uniform(0.6, 1.2), float64(size.Y)*p.uniform(0.6, 1.2), p.Height)
	write(s)
	p.lay(s, float64(size.X)*p.uniform(0.4, 0.6), float64(size.Y)*p.uniform(0.4, 0.6), tilt)
}

// scatterCards deals cards over a loose grid, thinly or thickly.
func (p *painter) scatterCards() {
	size, pitch := p.Picture.Rect.Size(), p.Height*p.uniform(2.4, 3.6)
	cols, rows := max(int(float64(size.X)/pitch), 1), max(int(float64(size.Y)/pitch), 1)
	count := min(cols*rows, int(p.logUniform(1, 4)*p.uniform(1, 8)))
	for _, cell := range p.Perm(cols * rows)[:count] {
		x := (float64(cell%cols) + 0.5 + p.normal(0.1)) * float64(size.X) / float64(cols)
		y := (float64(cell/cols) + 0.5 + p.normal(0.1)) * float64(size.Y) / float64(rows)
		height := min(p.Height*p.logUniform(0.95, 1.3), 0.92*float64(size.Y))
		p.lay(p.card(height, count <= 2), x, y, p.tilt())
	}
}

// scatterSigns writes words and numbers straight onto the photograph.
func (p *painter) scatterSigns() {
	size := p.Picture.Rect.Size()
	for row := p.Height; row < float64(size.Y)-p.Height; row += p.Height * p.uniform(2.5, 5) {
		s := p.sign(p.Height * p.logUniform(0.95, 1.3))
		x := float64(size.X) * p.uniform(0.2, 0.8)
		mean, deviation := p.levelsRound(x, row, s.Rect.Size())
		// Writing that the background drowns would teach the networks to imagine it.
		if contrast := max(mean, 255-mean); contrast > 4*deviation+40 {
			s.inkOnly = int(mean + math.Copysign(p.uniform(4*deviation+40, contrast), 127.5-mean))
			p.lay(s, x, row, p.tilt()/2)
		}
	}
}

func (p *painter) levelsRound(x, y float64, size image.Point) (mean, deviation float64) {
	area := image.Rectangle{Max: size}.Add(image.Pt(int(x), int(y)).Sub(size.Div(2))).Intersect(p.Picture.Rect)
	n, sum, squares := float64(max(area.Dx()*area.Dy(), 1)), 0.0, 0.0
	for row := area.Min.Y; row < area.Max.Y; row++ {
		for _, v := range p.Picture.Pix[p.Picture.PixOffset(area.Min.X, row):][:area.Dx()] {
			sum, squares = sum+float64(v), squares+float64(v)*float64(v)
		}
	}
	return sum / n, math.Sqrt(max(squares/n-sum*sum/n/n, 0))
}

// tilt is up to 20 degrees, and a little beyond, in radians.
func (p *painter) tilt() float64 {
	if p.chance(0.55) {
		return p.normal(0.07)
	}
	return p.uniform(-0.38, 0.38)
}

// lay puts a sheet into the picture, in perspective, and carries its marks over.
func (p *painter) lay(s *sheet, x, y, tilt float64) {
	w, h := float64(s.Rect.Dx()), float64(s.Rect.Dy())
	place := centred(s.Rect)
	if p.chance(0.6) {
		place = place.then(keystone(p.uniform(-0.2, 0.2)/max(w, h), p.uniform(-0.2, 0.2)/max(w, h))).
			then(stretch(p.logUniform(0.78, 1.15), 1, p.normal(0.04)))
	}
	p.place(s, place.then(turn(tilt)).then(move(x, y)))
}

func (p *painter) place(s *sheet, place warp) {
	draw(p.Picture, s.Gray, place, s.inkOnly)
	back := place.inverse()
	for i := range p.Marks {
		p.Marks[i].conceal(overlap(p.Marks[i], back, s.Rect))
	}
	for _, m := range s.marks {
		topX, topY := place.apply(m.X, m.Y-m.Height/2)
		footX, footY := place.apply(m.X, m.Y+m.Height/2)
		m.conceal(corners - overlap(m, move(0, 0), s.Rect.Inset(-1)))
		m.X, m.Y, m.Height = (topX+footX)/2, (topY+footY)/2, m.Height*min(math.Hypot(topX-footX, topY-footY)/m.Height, 2)
		m.conceal(corners - overlap(m, move(0, 0), p.Picture.Rect.Inset(-1)))
		p.Marks = append(p.Marks, m)
	}
	p.Marks = slices.DeleteFunc(p.Marks, func(m Mark) bool { return m.Height == 0 })
}

const corners = 4

// overlap returns how many corners of a mark's box a warp takes into an area.
func overlap(m Mark, w warp, area image.Rectangle) (count int) {
	for corner := range corners {
		x, y := w.apply(m.X+(float64(corner%2)-0.5)*0.6*m.Height, m.Y+(float64(corner/2)-0.5)*0.9*m.Height)
		if image.Pt(int(math.Floor(x)), int(math.Floor(y))).In(area) {
			count++
		}
	}
	return count
}

// conceal notes that some corners of a mark are hidden. With all it is gone.
func (m *Mark) conceal(hidden int) {
	if hidden == corners {
		m.Height = 0
	} else if hidden > 0 && m.Label != Lure {
		m.Label = Unsure
	}
}

// dice names the distributions that scenes are drawn from.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) uniform(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) logUniform(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) normal(deviation float64) float64 { return deviation * d.NormFloat64() }

// pick returns the index of one of some percentages.
func (d dice) pick(percent ...int) int {
	left := d.IntN(100)
	for i, share := range percent {
		if left -= share; left < 0 {
			return i
		}
	}
	return len(percent) - 1
}

func oneOf[T any](d dice, items []T) T { return items[d.IntN(len(items))] }
