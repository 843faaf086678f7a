package steer

import (
	"image"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/world"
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

// Overlays are those that a camera is known to draw.
type Overlays []overlay

// with forgets the oldest if there are more than any camera draws.
func (all Overlays) with(o overlay) Overlays {
	const most = 16
	return append(all[max(len(all)+1-most, 0):], o)
}

// Hide makes a glimpse see nothing, if it has seen something of an overlay's size on its line.
func (all Overlays) Hide(g *models.Glimpse, t *models.Traits) {
	const octaves = 1.2
	if len(all) == 0 {
		return
	}
	at := g.Target()
	if slices.ContainsFunc(all, func(o overlay) bool {
		return image.Pt(int(at.X), int(at.Y)).In(o.line()) && math.Abs(math.Log2(at.Scale*t.TargetHeight/o.Height)) < octaves
	}) {
		g.Presence = 5 * search.Blank // far enough below it that no other clue can make up
	}
}

// stay is what has become of a suspected overlay's place in the picture, since the head set off.
type stay int

const (
	moved         stay = iota // as a real target should, or the head has not gone far
	stayedSoFar               // the head has yet to come to rest
	stayedAlone               // the scenery has moved
	stayedWithAll             // nothing has
)

// overlayCheck watches the place where a target was when the head set off. A real one may
// keep that place while the head turns, but not also once the head is at rest.
type overlayCheck struct {
	Active         bool
	Deliberate     bool // the move is for this check alone
	Suspect        overlay
	Tested         overlay // the last suspect that has had such a move
	From           world.View
	Began          time.Time
	Arrived        time.Time // or zero
	Patch, Scenery sketch    // of the suspect, and of all else
}

// enough returns how far, in pixels, a target must be due to move for a stay to tell.
func (o overlay) enough(v world.View) float64 {
	const degrees, heights = 2, 0.3
	return max(v.Pixels(degrees), heights*o.Height)
}

// wouldMove reports whether it would clearly move from one view to another, if it were in the world.
func (o overlay) wouldMove(from, to world.View) bool {
	is := to.Picture(from.World(camera.Gaze{X: o.X, Y: o.Y}))
	return math.Hypot(is.X-o.X, is.Y-o.Y) > o.enough(from)
}

// suspectOverlay starts the check of a target that the head, at rest, is about to be sent to.
// If a limit keeps the head from turning to one that looks like an overlay, the head gets a
// move away from it instead, once, and that pose is returned.
func (s *Steering) suspectOverlay(f *camera.Frame, v world.View, target overlay, wanted actuator.Pose) (away actuator.Pose, test bool) {
	c := &s.OverlayCheck
	if c.Active || !s.bearing.AtRest() || !s.LimpUntil.IsZero() {
		return away, false
	}
	to := v
	to.Pose = s.head.Clamp(wanted)
	if target.wouldMove(v, to) {
		s.beginOverlayCheck(f, v, target)
		return away, false
	}
	tested := math.Hypot(target.X-c.Tested.X, target.Y-c.Tested.Y) < target.Height
	if to.Pose == wanted || tested || s.Pursuit.Moving || s.bearing.State != actuator.Arrived || !target.isLikely(v.Size) {
		return away, false
	}
	s.beginOverlayCheck(f, v, target)
	c.Deliberate, c.Tested = true, target
	share := 2 * target.enough(v) / v.Pixels(wanted.Distance(v.Pose))
	back := func(at, wanted physic.Angle) physic.Angle { return at - physic.Angle(share*float64(wanted-at)) }
	return actuator.Pose{Pan: back(v.Pose.Pan, wanted.Pan), Tilt: back(v.Pose.Tilt, wanted.Tilt)}, true
}

func (s *Steering) beginOverlayCheck(f *camera.Frame, v world.View, suspect overlay) {
	c := &s.OverlayCheck
	*c = overlayCheck{Active: true, Suspect: suspect, Tested: c.Tested, From: v, Began: f.Captured}
	c.Patch = *s.suspectsPatch(f)
	c.Scenery = *s.allButSuspect(f)
	if !s.Motion.has(v) {
		s.Motion.remember(s.scenery(f, v), v)
	}
}

// checkOverlay goes on with the check in each later frame, and learns an overlay that it shows up.
func (s *Steering) checkOverlay(f *camera.Frame, v world.View) stay {
	c, arrived := &s.OverlayCheck, s.bearing.State == actuator.Arrived
	if !c.Active || v.Size != c.From.Size || !s.suspectInPlace(f) {
		c.Active = false
		return moved
	}
	if !c.Suspect.wouldMove(c.From, v) && (arrived || !c.Deliberate) {
		c.Active = !arrived
		return moved
	}
	if arrived && c.Arrived.IsZero() {
		c.Arrived = f.Captured
	}
	if !arrived || f.Captured.Sub(c.Arrived) < c.Arrived.Sub(c.Began)/2 {
		return stayedSoFar
	}
	c.Active = false
	if !s.sceneryMoved(f, v) {
		return stayedWithAll
	}
	s.Overlays = s.Overlays.with(c.Suspect)
	return stayedAlone
}

// patchWidth is in an overlay's heights.
const patchWidth = 6

// patchGaze returns the gaze whose sketch holds an overlay and its neighbours.
func (o overlay) patchGaze() camera.Gaze {
	return camera.Gaze{X: o.X, Y: o.Y, Scale: patchWidth * o.Height / sketchSize}
}

func (s *Steering) suspectsPatch(f *camera.Frame) *sketch {
	c := &s.OverlayCheck
	g := c.Suspect.patchGaze()
	patch := s.sketcher.draw(f, g)
	// The picture's own edge stays put too.
	patch.crop(inSketch(c.Suspect.box(patchWidth, 0.55), g).Intersect(inSketch(image.Rectangle{Max: c.From.Size}, g).Inset(surround)))
	return patch
}

func (s *Steering) allButSuspect(f *camera.Frame) *sketch {
	c := &s.OverlayCheck
	scenery := s.scenery(f, c.From)
	scenery.erase(c.Suspect.line(), coarse(c.From))
	return scenery
}

// suspectInPlace goes by the suspect's neighbours too, as a clock ticks, or else by it alone, as it may have none.
func (s *Steering) suspectInPlace(f *camera.Frame) bool {
	c, now := &s.OverlayCheck, s.suspectsPatch(f)
	stays := func(was *sketch, alike float64) bool {
		shift, likeness := was.bestIn(now, image.Rect(-1, -1, 1, 1))
		return likeness > alike && shift == image.Point{}
	}
	if stays(&c.Patch, 0.5) {
		return true
	}
	alone, box := c.Patch, inSketch(c.Suspect.box(0.5, 0.55), c.Suspect.patchGaze())
	alone.crop(box)
	now.crop(box)
	return stays(&alone, 0.8)
}

func (s *Steering) sceneryMoved(f *camera.Frame, v world.View) bool {
	const unlike, clearly = 0.3, 0.1 // correlations
	c, now := &s.OverlayCheck, s.allButSuspect(f)
	if !c.Scenery.detailed() && !now.detailed() { // a blank wall cannot tell
		return c.Suspect.isLikely(v.Size)
	}
	stayed := c.Scenery.likeness(now, image.Point{})
	_, shifted := c.Scenery.bestIn(now, shiftsNear(dueShift(c.From, v)))
	return stayed < unlike || shifted > stayed+clearly
}
