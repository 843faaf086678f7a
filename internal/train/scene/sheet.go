package scene

import (
	"image"
	"math"
	"strings"

	"example.org/saccade/internal/sim/mnist"
)

// sheet is a flat surface that is being written on.
type sheet struct {
	*image.Gray
	marks      []Mark
	paper, ink int
	// inkOnly is opaque, or the grey level for which the sheet is a stencil.
	inkOnly int
	height  float64 // of its digits
	script
}

// script is one writer, or one font.
type script struct {
	face *typeface // for letters, and unless penned for digits
	// penned digits are MNIST's, or written from forms.
	penned bool
	pen    float64 // its width as a share of the height; 0 leaves MNIST's own
	wide   float64
	slant  float64
	shaky  float64 // how much one character differs from the next
}

// newSheet returns blank paper, and picks an ink and a script that will show on it.
func (p *painter) newSheet(w, h, height float64) *sheet {
	s := &sheet{inkOnly: opaque, height: height}
	contrast := p.pickColours(s)
	s.Gray = filled(image.Pt(int(w), int(h)), uint8(s.paper))
	p.pickScript(s, p.chance(0.4), contrast)
	return s
}

func (p *painter) pickColours(s *sheet) (contrast float64) {
	s.paper = int(255 - 130*p.Float64()*p.Float64())
	// Black ink, or the luma of a coloured one or of pencil.
	if s.ink = int(p.uniform(0, 0.3) * float64(s.paper)); p.chance(0.35) {
		s.ink = int(p.uniform(0.25, 0.75) * float64(s.paper))
	}
	if p.chance(0.22) {
		s.paper, s.ink = 255-s.paper, 255-s.ink
	}
	return math.Abs(float64(s.paper - s.ink))
}

func (p *painter) pickScript(s *sheet, byHand bool, contrast float64) {
	// A stroke finer than this would fade into the noise.
	finest := (1 + 2.2*p.blur) / s.height * 32 / contrast
	s.script = script{wide: p.logUniform(0.85, 1.15)}
	faces := p.print
	if byHand {
		faces, s.penned, s.slant, s.shaky = p.hand, p.chance(0.88), p.normal(0.08), 0.04
		if p.chance(0.36) {
			s.pen = min(max(p.logUniform(0.012, 0.18), finest), 0.18)
		}
	}
	for range 6 {
		if s.face = oneOf(p.dice, faces); s.face.weight >= finest {
			break
		}
	}
}

// digit returns a random digit in the sheet's script.
func (p *painter) digit(s *sheet) (glyph, int) {
	label := p.IntN(10)
	switch {
	case !s.penned:
		return s.face.glyphs['0'+label], label
	case s.pen > 0 && p.chance(0.42):
		if p.chance(0.2) {
			label = oneOf(p.dice, []int{1, 7})
		}
		return write(p.dice, oneOf(p.dice, forms[label]), s.pen), label
	}
	for {
		d := oneOf(p.dice, p.digits)
		if p.chance(0.6) {
			bent := new([mnist.Side * mnist.Side]byte)
			mnist.Distort(p.Rand, bent, d.Ink)
			d.Ink = bent
		}
		g := newGlyph(d.Picture())
		if s.pen == 0 {
			return g, d.Label
		}
		if g.weight() < 0.13 || p.chance(0.05) { // the loops of a heavy digit have run together
			return retrace(g.stencil, s.pen), d.Label
		}
	}
}

// put draws a glyph with its ink centred on (x, y), and marks it.
func (p *painter) put(s *sheet, g glyph, label int, x, y, height float64) {
	scale := height / g.unit * math.Exp(p.normal(s.shaky))
	midX, midY := g.centre()
	draw(s.Gray, g.stencil, move(-midX, -midY).then(stretch(scale*s.wide, scale, s.slant)).then(turn(p.normal(s.shaky))).then(move(x, y)), s.ink)
	s.marks = append(s.marks, Mark{X: x, Y: y, Height: scale * g.height(), Label: label})
}

// line writes text along a baseline from x, and returns where it ends. Each # is
// a random digit.
func (p *painter) line(s *sheet, text string, x, baseline, height, spacing float64) float64 {
	for _, char := range []byte(text) {
		if x > float64(s.Rect.Dx()) {
			break
		}
		g, label := s.face.glyphs[char&127], Lure
		if char == '#' {
			g, label = p.digit(s)
		} else if g.stencil == nil {
			x += 0.45 * height
			continue
		}
		scale := height / g.unit
		midX, midY := g.centre()
		p.put(s, g, label, x+(midX-g.originX)*scale*s.wide, baseline+(midY-g.originY)*scale+p.normal(s.shaky*height), height)
		x += g.advance*scale*s.wide + spacing*height
	}
	return x
}

// word returns a word or, if digits may be drawn, at the given rate a number.
func (p *painter) word(capitals bool, numbers float64) string {
	if !p.empty && p.chance(numbers) {
		return oneOf(p.dice, []string{"#", "#", "##", "##", "###", "####", "######", "#.##", "##:##", "#-#", "#,###", "##/##", "(#)", "#.", "$##", "##%", "#+#=#"})
	}
	word := oneOf(p.dice, p.words)
	switch p.pick(15, 35, 50) {
	case 0:
		word = oneOf(p.dice, strings.Fields("a of to is in so on or it no go as by do be if the all was for off too oil"))
	case 1:
		word = word[:min(len(word), 2+p.IntN(4))]
	}
	switch {
	case capitals:
		word = strings.ToUpper(word)
	case p.chance(0.25):
		word = strings.ToUpper(word[:1]) + word[1:]
	}
	if p.chance(0.1) {
		word += string(oneOf(p.dice, []byte(".,.,:;!?)")))
	}
	return word
}

// lure draws something other than a digit where one might be.
func (p *painter) lure(s *sheet, x, y float64) {
	// Letters that a digit can look exactly like are left out.
	const byHand, inPrint = "AEFHKMNPRUVWXYaefhkmnptuvwxy?#%*+=<>@", "BCDGJLQSTZbcdrsz&$"
	switch p.pick(55, 15, 30) {
	case 0:
		chars := byHand
		if s.shaky == 0 {
			chars += inPrint + inPrint
		}
		p.put(s, s.face.glyphs[chars[p.IntN(len(chars))]], Lure, x, y, s.height)
	case 1:
		p.put(s, write(p.dice, oneOf(p.dice, doodles), p.logUniform(0.04, 0.16)), Lure, x, y, s.height)
	default:
		picture := oneOf(p.dice, p.things).on(s.paper)
		w, h := float64(picture.Rect.Dx()), float64(picture.Rect.Dy())
		scale := s.height * p.uniform(0.9, 1.3) / max(w, h)
		draw(s.Gray, picture, move(-w/2, -h/2).then(stretch(scale, scale, 0)).then(turn(float64(p.IntN(4))*math.Pi/2)).then(move(x, y)), opaque)
		s.marks = append(s.marks, Mark{X: x, Y: y, Height: s.height, Label: Lure})
	}
}

// single draws one digit or, in an empty scene and at the given rate, a lure.
func (p *painter) single(s *sheet, x, y, lures float64) {
	if p.empty || p.chance(lures) {
		p.lure(s, x, y)
		return
	}
	g, label := p.digit(s)
	p.put(s, g, label, x, y, s.height)
}

// tint returns a level some way from the paper's to the ink's.
func (s *sheet) tint(share float64) int { return s.paper + int(share*float64(s.ink-s.paper)) }
