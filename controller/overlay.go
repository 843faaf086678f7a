package controller

import (
	"image"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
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

// isLikely reports whether it is as small, and as near to the top or the bottom, as what cameras draw.
func (o overlay) isLikely(size image.Point) bool {
	height := float64(size.Y)
	return o.Height < height/8 && min(o.Y, height-o.Y) < height/6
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

// stay is what has become of a target's place in the picture, since the head set off.
type stay int

const (
	unremarkable stay = iota // it has moved as it should, or the head has not gone far
	inDoubt                  // it has stayed so far
	alone                    // it has stayed, and the rest of the picture has moved
	withAll                  // nothing has moved
)

// overlayCheck watches the place where a target was when the head set off. A real one may
// keep that place while the head turns, but not also once the head is at rest.
type overlayCheck struct {
	active      bool
	deliberate  bool // the move is for this check alone
	suspect     overlay
	tested      overlay // the last suspect that has had such a move
	from        View
	began       time.Time
	arrived     time.Time // or zero
	patch, rest sketch    // of the suspect, and of all else
	now         sketch
}

// enough returns how far, in pixels, a target must be due to move for a stay to tell.
func (o overlay) enough(v View) float64 {
	const degrees, heights = 2, 0.3
	return max(degrees*math.Pi/180*v.Focal, heights*o.Height)
}

// wouldMove reports whether it would clearly move from one view to another, if it were in the world.
func (o overlay) wouldMove(from, to View) bool {
	is := to.Picture(from.World(camera.Gaze{X: o.X, Y: o.Y}))
	return math.Hypot(is.X-o.X, is.Y-o.Y) > o.enough(from)
}

// begin takes a frame from a head at rest that is about to turn.
func (c *overlayCheck) begin(w *witness, f *camera.Frame, v View, suspect overlay) {
	c.active, c.deliberate, c.suspect, c.from, c.began, c.arrived = true, false, suspect, v, f.Captured, time.Time{}
	c.drawPatch(w, &c.patch, f)
	c.drawRest(w, &c.rest, f)
	w.startFrom(f, v)
}

// patchWidth is in the suspect's heights.
const patchWidth = 6

func (c *overlayCheck) patchGaze() camera.Gaze {
	return camera.Gaze{X: c.suspect.X, Y: c.suspect.Y, Scale: patchWidth * c.suspect.Height / sketchSize}
}

func (c *overlayCheck) drawPatch(w *witness, s *sketch, f *camera.Frame) {
	g := c.patchGaze()
	w.draw(s, f, g)
	// The picture's own edge stays put too.
	s.crop(inSketch(c.suspect.box(patchWidth, 0.55), g).Intersect(inSketch(image.Rectangle{Max: c.from.Size}, g).Inset(surround)))
}

func (c *overlayCheck) drawRest(w *witness, s *sketch, f *camera.Frame) {
	w.drawWorld(s, f, c.from)
	s.erase(c.suspect.line(), coarse(c.from))
}

// see takes each later frame. The check ends with any result but inDoubt, once the head has arrived.
func (c *overlayCheck) see(w *witness, f *camera.Frame, v View, arrived bool) stay {
	if !c.active || v.Size != c.from.Size || !c.inPlace(w, f) {
		c.active = false
		return unremarkable
	}
	if !c.suspect.wouldMove(c.from, v) && (arrived || !c.deliberate) {
		c.active = !arrived
		return unremarkable
	}
	if arrived && c.arrived.IsZero() {
		c.arrived = f.Captured
	}
	if !arrived || f.Captured.Sub(c.arrived) < c.arrived.Sub(c.began)/2 {
		return inDoubt
	}
	c.active = false
	if c.restMoved(w, f, v) {
		return alone
	}
	return withAll
}

// inPlace goes by the suspect's neighbours too, as a clock ticks, or else by it alone, as it may have none.
func (c *overlayCheck) inPlace(w *witness, f *camera.Frame) bool {
	c.drawPatch(w, &c.now, f)
	stays := func(was *sketch, alike float64) bool {
		shift, likeness := was.bestIn(&c.now, image.Rect(-1, -1, 1, 1))
		return likeness > alike && shift == image.Point{}
	}
	if stays(&c.patch, 0.5) {
		return true
	}
	own, box := c.patch, inSketch(c.suspect.box(0.5, 0.55), c.patchGaze())
	own.crop(box)
	c.now.crop(box)
	return stays(&own, 0.8)
}

func (c *overlayCheck) restMoved(w *witness, f *camera.Frame, v View) bool {
	const unlike, clearly = 0.3, 0.1
	c.drawRest(w, &c.now, f)
	if !c.rest.detailed() && !c.now.detailed() { // a blank wall cannot tell
		return c.suspect.isLikely(v.Size)
	}
	stayed := c.rest.likeness(&c.now, image.Point{})
	_, shifted := c.rest.bestIn(&c.now, shiftsNear(dueShift(c.from, v)))
	return stayed < unlike || shifted > stayed+clearly
}

// suspect starts the check of a target that the head, at rest, is about to be sent to.
// One beyond the limits that looks like an overlay gets a move away from it, once, for which
// suspect returns the pose.
func (n *neck) suspect(f *camera.Frame, v View, target overlay, wanted actuator.Pose) (away actuator.Pose, test bool) {
	if n.overlay.active || !n.bearing.AtRest() || !n.limpUntil.IsZero() {
		return away, false
	}
	opts, to, last := n.Head.Opts(), v, n.overlay.tested
	if to.Pose = opts.Clamp(wanted); target.wouldMove(v, to) {
		n.overlay.begin(&n.witness, f, v, target)
		return away, false
	}
	tested := math.Hypot(target.X-last.X, target.Y-last.Y) < target.Height
	if to.Pose == wanted || tested || n.target.moving || n.bearing.State != actuator.Arrived || !target.isLikely(v.Size) {
		return away, false
	}
	n.overlay.begin(&n.witness, f, v, target)
	n.overlay.deliberate, n.overlay.tested = true, target
	share := 2 * target.enough(v) / v.Focal * 180 / math.Pi / wanted.Distance(v.Pose)
	back := func(at, wanted physic.Angle) physic.Angle { return at - physic.Angle(share*float64(wanted-at)) }
	return actuator.Pose{Pan: back(v.Pose.Pan, wanted.Pan), Tilt: back(v.Pose.Tilt, wanted.Tilt)}, true
}

// watchSuspect goes on with that check, and learns an overlay that it shows up.
func (n *neck) watchSuspect(f *camera.Frame, v View) stay {
	result := n.overlay.see(&n.witness, f, v, n.bearing.State == actuator.Arrived)
	if result == alone {
		n.witness.overlays = n.witness.overlays.with(n.overlay.suspect)
	}
	return result
}
