package scene

import "math"

// card returns a card with one digit, or with a lure. A roomy one may be a whole page.
func (p *painter) card(height float64, roomy bool) *sheet {
	margin := p.logUniform(0.12, 0.7)
	if roomy && p.chance(0.5) {
		margin = p.logUniform(0.5, 3)
	}
	h := height * (1 + 2*margin)
	w := max(h*p.logUniform(0.7, 1.35), 1.1*height)
	s := p.newSheet(w, h, height)
	p.pickScript(s, p.chance(0.8), math.Abs(float64(s.paper-s.ink)))
	switch p.pick(10, 6, 84) {
	case 0:
		p.rule(s)
	case 1:
		inset, width := p.uniform(0, 0.3)*margin*height, p.uniform(0.02, 0.08)*height
		fillBox(s.Gray, inset, inset, w-inset, h-inset, s.ink)
		fillBox(s.Gray, inset+width, inset+width, w-inset-width, h-inset-width, s.paper)
	}
	if p.chance(0.97) {
		p.single(s, w/2+p.uniform(-0.25, 0.25)*max(w-1.2*height, 0), h/2+p.uniform(-0.5, 0.5)*margin*height, 0.13)
	}
	return s
}

// rule makes a sheet lined or squared paper.
func (p *painter) rule(s *sheet) {
	pitch, width, ink := s.height*p.logUniform(0.3, 1.8), s.height*p.uniform(0.01, 0.04), s.tint(p.uniform(0.1, 0.55))
	if s.pen > 0 {
		width = min(width, 0.7*s.pen*s.height)
	}
	w, h := float64(s.Rect.Dx()), float64(s.Rect.Dy())
	for y := p.uniform(0, pitch); y < h; y += pitch {
		fillBox(s.Gray, 0, y, w, y+width, ink)
	}
	for x, squared := p.uniform(0, pitch), p.chance(0.45); squared && x < w; x += pitch {
		fillBox(s.Gray, x, 0, x+width, h, ink)
	}
}

// showThrough adds the print on the back of thin paper.
func (p *painter) showThrough(s *sheet) {
	back := *s
	back.ink, back.wide, back.penned = s.tint(p.uniform(0.03, 0.11)), -s.wide, false
	height := s.height * p.logUniform(0.5, 1.3)
	for range 14 {
		x, y := p.uniform(0, float64(s.Rect.Dx())), p.uniform(0, float64(s.Rect.Dy()))
		p.line(&back, p.word(false, 0.3), x, y, height, 0)
	}
}

// table fills a sheet with a grid, as of a form, a calendar, a keypad or a puzzle.
func (p *painter) table(s *sheet) {
	w, h := float64(s.Rect.Dx()), float64(s.Rect.Dy())
	if p.chance(0.3) {
		p.showThrough(s)
	}
	cellH := s.height * p.logUniform(1.25, 2.9)
	cellW, left, top := cellH*p.logUniform(0.85, 1.25), p.uniform(0, cellH), p.uniform(0, cellH)
	cols, rows := int((w-left)/cellW), int((h-top)/cellH)
	full, shaded, lures := p.uniform(0.15, 0.8), max(p.uniform(-0.5, 0.3), 0), max(p.uniform(-0.3, 0.2), 0)
	paper, shade := s.paper, s.tint(p.uniform(0.1, 0.35))
	for cell := range cols * rows {
		x, y := left+float64(cell%cols)*cellW, top+float64(cell/cols)*cellH
		if s.paper = paper; p.chance(shaded) {
			s.paper = shade
			fillBox(s.Gray, x, y, x+cellW, y+cellH, shade)
		}
		if slack := (cellH - s.height) / 8; p.chance(full) {
			p.single(s, x+cellW/2+p.normal(slack), y+cellH/2+p.normal(slack), lures)
		}
	}
	s.paper = paper
	thin, every, ink := s.height*p.logUniform(0.015, 0.1), 2+p.IntN(4), s.tint(p.uniform(0.5, 1))
	widths := [2]float64{thin / 2, min(thin*p.uniform(1, 4), 0.22*s.height) / 2}
	for i := 0; i <= max(cols, rows); i++ {
		x, y, half := left+float64(min(i, cols))*cellW, top+float64(min(i, rows))*cellH, widths[count(i%every == 0)]
		fillBox(s.Gray, x-half, top, x+half, top+float64(rows)*cellH, ink)
		fillBox(s.Gray, left, y-half, left+float64(cols)*cellW, y+half, ink)
	}
}

// prose fills a sheet with lines of words and some numbers.
func (p *painter) prose(s *sheet) {
	if p.chance(0.15) {
		p.rule(s)
	}
	leading, numbers, capitals := p.uniform(1.45, 2.4), p.uniform(0.1, 0.7), p.chance(0.35)
	spacing := max(p.uniform(-0.2, 0.15), -0.02)
	for y := 0.0; y < float64(s.Rect.Dy()); {
		height, rate := s.height, numbers
		if p.chance(0.25) { // a heading or small print
			height, rate = height*p.logUniform(0.35, 2), 0
		}
		y += leading * height
		for x, end := p.uniform(0, height), float64(s.Rect.Dx())*p.uniform(0.5, 1.1); x < end; x += p.uniform(0.4, 0.7) * height {
			x = p.line(s, p.word(capitals, rate), x, y, height, spacing)
		}
	}
}

// notes scatters handwritten digits and words over a page.
func (p *painter) notes(s *sheet) {
	p.pickScript(s, true, math.Abs(float64(s.paper-s.ink)))
	if p.chance(0.55) {
		p.rule(s)
	}
	spacing := p.uniform(-0.04, 0.3)
	for y := s.height * p.uniform(1.2, 2); y < float64(s.Rect.Dy()); y += s.height * p.uniform(1.5, 3.5) {
		for x := p.uniform(0, 3*s.height); x < float64(s.Rect.Dx()); x += s.height * p.logUniform(0.6, 5) {
			x = p.line(s, p.word(p.chance(0.3), 0.75), x, y, s.height, spacing)
		}
	}
}

// sign returns the stencil of one word or number.
func (p *painter) sign(height float64) *sheet {
	s := &sheet{Gray: newGray(int(10*height), int(1.8*height)), ink: 255, height: height}
	p.pickScript(s, p.chance(0.35), 60)
	end := p.line(s, p.word(p.chance(0.6), 0.55), 0.2*height, 1.3*height, height, p.uniform(0, 0.2))
	s.Rect.Max.X = min(int(end+0.2*height)+2, s.Rect.Max.X)
	return s
}
