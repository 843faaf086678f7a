package controller

import (
	"image"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/models"
)

// overlay is a target that has stayed put in the picture while the head turned, and so
// is part of the camera, as is a clock that it draws. It is in the picture's pixels.
type overlay struct{ X, Y, Height float64 }

// line returns where the rest of its line of text may be. A date and time in words are twenty heights long.
func (o overlay) line() image.Rectangle { return o.box(20, 0.75) }

// box returns what lies within so many heights of it.
func (o overlay) box(across, down float64) image.Rectangle {
	return image.Rect(int(o.X-across*o.Height), int(o.Y-down*o.Height), int(o.X+across*o.Height), int(o.Y+down*o.Height))
}

type overlays []overlay

// with forgets the oldest if there are more than any camera draws.
func (all overlays) with(o overlay) overlays {
	const most = 16
	return append(all[max(len(all)+1-most, 0):], o)
}

// hide makes a glimpse see nothing, if it has seen something of an overlay's size on its line.
func (all overlays) hide(g *models.Glimpse, m *models.Manifest) {
	const octaves = 1.2
	if len(all) == 0 {
		return
	}
	at := g.Target()
	if slices.ContainsFunc(all, func(o overlay) bool {
		return image.Pt(int(at.X), int(at.Y)).In(o.line()) && math.Abs(math.Log2(at.Scale*m.TargetHeight/o.Height)) < octaves
	}) {
		g.Presence = 5 * blank
	}
}

// staying is what has become of a target that the head is turning to.
type staying int

const (
	undecided staying = iota // or it has moved, as it should
	alone                    // it stays put, and the rest of the picture moves
	withAll                  // nothing moves
)

// overlayCheck watches the place where a target was when the head set off towards it.
// A real one may be in the same place at the end of a move, but not in every frame of it.
type overlayCheck struct {
	active      bool
	suspect     overlay
	from        View
	patch, rest sketch // of the suspect, and of all else
	now         sketch
}

// begin takes a frame from a head at rest that is about to turn to another view.
func (c *overlayCheck) begin(w *witness, f *camera.Frame, from, to View, suspect overlay) {
	if c.active {
		return
	}
	c.suspect, c.from = suspect, from
	if c.active = c.approached(to); c.active {
		c.drawPatch(w, &c.patch, f)
		c.drawRest(w, &c.rest, f)
		w.startFrom(f, from)
	}
}

// approached reports whether the suspect, if it is in the world, is clearly nearer to the middle of a view.
func (c *overlayCheck) approached(v View) bool {
	const degrees, heights = 2, 0.3
	middle, was := coarse(v), camera.Gaze{X: c.suspect.X, Y: c.suspect.Y}
	is := v.Picture(c.from.World(was))
	nearer := math.Hypot(was.X-middle.X, was.Y-middle.Y) - math.Hypot(is.X-middle.X, is.Y-middle.Y)
	return nearer > max(degrees*math.Pi/180*v.Focal, heights*c.suspect.Height)
}

func (c *overlayCheck) drawPatch(w *witness, s *sketch, f *camera.Frame) {
	const heights = 3 // so that it outlasts a clock's tick
	g := camera.Gaze{X: c.suspect.X, Y: c.suspect.Y, Scale: heights * c.suspect.Height / sketchSize}
	w.draw(s, f, g)
	// The picture's own edge stays put too.
	s.crop(inSketch(c.suspect.box(heights, 0.55), g).Intersect(inSketch(image.Rectangle{Max: c.from.Size}, g).Inset(surround)))
}

func (c *overlayCheck) drawRest(w *witness, s *sketch, f *camera.Frame) {
	w.drawWorld(s, f, c.from)
	s.erase(c.suspect.line(), coarse(c.from))
}

// see takes each later frame, until the check is no longer active.
func (c *overlayCheck) see(w *witness, f *camera.Frame, v View, arrived bool) staying {
	const alike, unlike, clearly = 0.5, 0.3, 0.1
	if c.active = c.active && v.Size == c.from.Size; !c.active {
		return undecided
	}
	c.drawPatch(w, &c.now, f)
	if shift, likeness := c.patch.bestIn(&c.now, image.Rect(-1, -1, 1, 1)); likeness < alike || shift != (image.Point{}) {
		c.active = false
		return undecided
	}
	if c.active = !arrived; !c.approached(v) {
		return undecided
	}
	c.drawRest(w, &c.now, f)
	stayed := c.rest.likeness(&c.now, image.Point{})
	_, shifted := c.rest.bestIn(&c.now, shiftsNear(dueShift(c.from, v)))
	// A blank wall cannot tell an overlay from a head that is stuck. Cameras draw at the edges.
	blankWall, edge := !c.rest.detailed() && !c.now.detailed(), min(v.Size.X, v.Size.Y)/5
	atEdge := !image.Pt(int(c.suspect.X), int(c.suspect.Y)).In(image.Rectangle{Max: v.Size}.Inset(edge))
	switch {
	case blankWall && arrived && atEdge, !blankWall && (stayed < unlike || shifted > stayed+clearly):
		c.active = false
		return alone
	case blankWall && !arrived:
		return undecided
	}
	return withAll
}
