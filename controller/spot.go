package controller

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

const (
	// blank is What's log odds under which it sees nothing at all, so that what it
	// says of the place and size means nothing.
	blank = -4
	// maxCorrections is how often the fovea is moved to centre one spot.
	maxCorrections = 3
	// A look counts as centred within these: a share of the height, and octaves.
	centredWithin = 0.12
	sizedWithin   = 0.2
)

// otherViews are the small changes of gaze, in heights and octaves, that give
// What other pixels of the same spot. A target survives them; a chance likeness
// often does not.
var otherViews = [...]struct{ x, y, zoom float64 }{{0.04, -0.03, 0.2}, {-0.04, 0.03, -0.2}, {0.06, 0.05, -0.07}, {-0.06, -0.05, 0.07}}

func otherView(m *models.Manifest, at camera.Gaze, index int) camera.Gaze {
	v := otherViews[index%len(otherViews)]
	return at.Shifted(camera.Offset{X: v.x * m.TargetHeight, Y: v.y * m.TargetHeight}).Zoomed(v.zoom)
}

// misfit is how far a glimpse was from centred on its target, 1 being the limit.
func misfit(m *models.Manifest, g *models.Glimpse) float64 {
	return math.Hypot(g.Offset.Length()/(centredWithin*m.TargetHeight), g.Zoom/sizedWithin)
}

// spot is a site of a scan, with what remains to be done about it.
type spot struct {
	site
	clues              models.Clues
	sure               bool // it would be found even without company
	corrections, views int
	centred, blank     bool // of any look; of the last one
	finished           bool
	listed, counted    bool // among the finds; as company
}

func (p *spot) start(labels int, where float64) {
	*p = spot{site: p.site}
	p.site.start(labels)
	p.where = where
}

func (p *spot) add(m *models.Manifest, g *models.Glimpse, v View) {
	switch {
	case p.centred:
		p.views++
	case p.weight > 0:
		p.corrections++
	}
	at, miss := g.Target(), misfit(m, g)
	if p.blank = g.Presence < blank; p.blank {
		at, miss = g.Gaze, 1
	}
	p.centred = p.centred || miss <= 1 || p.corrections == maxCorrections
	p.site.add(g, v.World(at), 1/(1+miss*miss*miss*miss))
}

// another returns the next look at the spot, how likely it is judged right now,
// and by how much that look should improve on that.
func (p *spot) another(m *models.Manifest, threshold float64) (gaze camera.Gaze, now, more float64) {
	// A target that is off centre may be this much likelier than it looked.
	const offCentre = 50
	// What is in doubt is on which side of the threshold it lies.
	chance, label := chanceOf(p.odds/threshold), floats.Max(p.labels)
	now = max(1-chance, chance*label)
	switch {
	case p.finished || p.blank:
		return p.at, now, 0
	case !p.centred:
		return p.at, min(now, 1-secondLook), secondLook * chanceOf(offCentre*p.odds/threshold)
	case p.views < len(otherViews):
		// Each further view shares more of its pixels with the earlier ones.
		return otherView(m, p.at, p.views), now, secondLook * p.doubt(chance) / float64(int(1)<<(p.views/2*3))
	}
	return p.at, now, 0
}

// covers reports whether a look at a gaze would only read the spot again.
func (p *spot) covers(m *models.Manifest, g camera.Gaze) bool {
	reach, ratio := 0.28*m.TargetHeight*p.at.Scale, 1.4
	if p.blank { // it says less about its surroundings than a target does
		reach, ratio = 0.15*m.TargetHeight*p.at.Scale, 1.25
	}
	dx, dy := g.X-p.at.X, g.Y-p.at.Y
	return dx*dx+dy*dy < reach*reach && p.centred && g.Scale < ratio*p.at.Scale && p.at.Scale < ratio*g.Scale
}

// box returns the spot's width and height in retina pixels, by its likeliest label.
func (p *spot) box(m *models.Manifest) (width, height float64) {
	if len(m.Boxes) == 0 {
		return m.BoxAt(0) // spares a page of digits many a look through their labels
	}
	return m.BoxAt(floats.MaxIdx(p.labels))
}

// holds reports whether a place lies in the spot's box. A narrow box reaches further,
// as places are no surer across it than along it, but not as far as a neighbour's centre.
func (p *spot) holds(m *models.Manifest, place camera.Gaze) bool {
	widened := func(side float64) float64 { return max(side, min(1.6*side, 0.6*m.TargetHeight)) }
	width, height := p.box(m)
	return within(place, p.at, widened(width), widened(height))
}

// within reports whether a place lies in a target's box, given in retina pixels.
func within(place, target camera.Gaze, width, height float64) bool {
	return math.Abs(place.X-target.X) < 0.5*width*target.Scale && math.Abs(place.Y-target.Y) < 0.55*height*target.Scale
}
