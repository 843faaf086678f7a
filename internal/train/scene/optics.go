package scene

import (
	"image"
	"math"

	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim/display"
)

// light dims the picture unevenly, and may cast a shadow's edge across it.
func (p *painter) light() {
	size := p.Picture.Rect.Size()
	gain := float32(1.05 - 0.6*p.Float64()*p.Float64())
	slopeX, slopeY := float32(p.normal(0.2))/float32(size.X), float32(p.normal(0.2))/float32(size.Y)
	sin, cos := math.Sincos(p.uniform(0, 2*math.Pi))
	soft := p.Height * p.logUniform(0.1, 3)
	edgeX, edgeY, depth := float32(cos/soft), float32(sin/soft), float32(0)
	edge := -edgeX*float32(p.IntN(size.X)) - edgeY*float32(p.IntN(size.Y))
	if p.chance(0.3) {
		depth = float32(p.uniform(0.1, 0.55))
	}
	for y := range size.Y {
		row := p.Picture.Pix[y*p.Picture.Stride:][:size.X]
		for x, v := range row {
			light := gain * (1 + slopeX*float32(x-size.X/2) + slopeY*float32(y-size.Y/2))
			if shade := edge + edgeX*float32(x) + edgeY*float32(y); shade >= 1 {
				light *= 1 - depth
			} else if shade > 0 {
				light *= 1 - depth*shade
			}
			row[x] = clampLevel(float32(v) * light)
		}
	}
}

// photograph adds what a camera does: blur, noise, sharpening and compression.
func (p *painter) photograph() {
	across, down := p.blur, p.blur
	if shaken := p.uniform(0.3, 1); p.chance(0.15) {
		across *= shaken
	} else if p.chance(0.18) {
		down *= shaken
	}
	if p.blur > 0.25 {
		p.Picture = opencv.Blur(p.Picture, across, down)
	}
	if p.chance(0.88) {
		p.addNoise(p.Height / 20 * 8 * math.Pow(p.Float64(), 1.6))
	}
	if p.chance(0.2) {
		radius, amount := p.uniform(0.8, 2), float32(p.uniform(0.3, 1.2))
		for i, soft := range opencv.Blur(p.Picture, radius, radius).Pix {
			v := float32(p.Picture.Pix[i])
			p.Picture.Pix[i] = clampLevel(v + amount*(v-float32(soft)))
		}
	}
	if p.chance(0.4) {
		p.Picture = opencv.Recompress(p.Picture, 25+p.IntN(70))
	}
}

// addNoise adds noise whose deviation is in grey levels.
func (p *painter) addNoise(deviation float64) {
	grain := p.grain[p.IntN(len(p.grain)/2):]
	for i, v := range p.Picture.Pix {
		p.Picture.Pix[i] = clampLevel(float32(v) + float32(deviation)*grain[i%len(grain)])
	}
}

// display returns the paper's display as a sheet.
func (p *painter) display(c display.Condition) *sheet {
	shown := display.Scene{Background: oneOf(p.dice, p.clutter).Shuffled(p.Rand)}
	if !p.empty {
		shown.Targets = c.Draw(p.Rand, p.digits)
	}
	s := &sheet{Gray: image.NewGray(display.Bounds), inkOnly: opaque}
	new(display.Painter).Paint(s.Gray, display.Bounds, &shown)
	for _, t := range shown.Targets {
		g := newGlyph(t.Picture())
		x, y := g.centre()
		corner := t.Centre.Sub(g.stencil.Rect.Size().Div(2))
		s.marks = append(s.marks, Mark{X: float64(corner.X) + x, Y: float64(corner.Y) + y, Height: g.height(), Label: t.Label})
	}
	return s
}

// monitor paints the paper's display as a camera in front of a screen sees it.
func (p *painter) monitor(size image.Point) {
	s := p.display(display.Condition{Contrast: p.uniform(0.58, 0.85), Eccentricity: 44 * math.Sqrt(p.Float64()), Targets: min(1+p.IntN(6), display.MaxTargets)})
	zoom := max(p.uniform(0.7, 2), 1)
	p.Height, p.blur = 20*zoom, p.uniform(0, 0.6+0.4*zoom)
	if p.chance(0.6) {
		p.enlarge(s, zoom)
	} else {
		size = image.Pt(max(size.X, 200), max(size.Y, 200))
		p.Picture = p.backdrop(size)
		p.place(s, move(-display.Size/2, -display.Size/2).then(stretch(zoom, zoom, 0)).then(turn(p.normal(0.05))).
			then(move(float64(size.X)/2, float64(size.Y)/2)))
		p.light()
	}
	p.photograph()
}

// enlarge makes a square sheet the whole picture.
func (p *painter) enlarge(s *sheet, zoom float64) {
	side := int(zoom * float64(s.Rect.Dx()))
	p.Picture, zoom = opencv.Resize(s.Gray, image.Pt(side, side)), float64(side)/float64(s.Rect.Dx())
	for _, m := range s.marks {
		p.Marks = append(p.Marks, Mark{X: zoom * m.X, Y: zoom * m.Y, Height: zoom * m.Height, Label: m.Label})
	}
}
