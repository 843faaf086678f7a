package steer

import (
	"hash/crc32"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
)

// freezeCheck notices a camera that sends one picture again and again. That alone is no
// fault, as video of a still scene does so too; it is one once the head has turned.
type freezeCheck struct {
	Digest  uint32
	Pose    actuator.Pose // when the picture was new
	Probes  [256]byte     // pixels from all over the last frame
	Share   float64       // of those, the share that has lately been the same from frame to frame
	Arrived time.Time     // since when the head has been at rest in another pose, if it has

	Frozen bool // the head has been given up for that
	Thawed bool // the picture has changed since
}

// digestOf reads only some rows, which any real change of view alters.
func digestOf(f *camera.Frame) (digest uint32) {
	const rows = 48
	plane := f.Planes[0]
	for y := 0; y < f.Height; y += max(f.Height/rows, 1) {
		digest = crc32.Update(digest, crc32.IEEETable, plane.Pix[y*plane.Stride:][:f.RowBytes()])
	}
	return digest
}

// probe returns the share of some pixels that are as they were in the last frame.
func (c *freezeCheck) probe(f *camera.Frame) (same float64) {
	const side = 16
	plane := f.Planes[0]
	for i, was := range c.Probes {
		x, y := (2*(i%side)+1)*f.RowBytes()/(2*side), (2*(i/side)+1)*f.Height/(2*side)
		if c.Probes[i] = plane.Pix[y*plane.Stride+x]; c.Probes[i] == was {
			same += 1.0 / (side * side)
		}
	}
	return same
}

// see reports whether a frame repeats one from a clearly different pose.
func (c *freezeCheck) see(f *camera.Frame, b actuator.Bearing) (stale bool) {
	const beyondBacklash, memory = 5, 10 // degrees; frames
	digest := digestOf(f)
	changed := digest != c.Digest
	c.Digest, c.Thawed = digest, c.Thawed || changed
	c.Share += (c.probe(f) - c.Share) / memory
	if changed || b.State == actuator.Unknown || b.State == actuator.Limp {
		c.Pose = b.Pose
	}
	stale = c.Pose.Distance(b.Pose) > beyondBacklash
	switch {
	case !stale || b.State != actuator.Arrived:
		c.Arrived = time.Time{}
	case c.Arrived.IsZero():
		c.Arrived = f.Captured
	}
	return stale
}

// overdue reports whether the picture is stale for longer than a late stream explains.
func (c *freezeCheck) overdue(now time.Time) bool {
	return !c.Arrived.IsZero() && now.Sub(c.Arrived) > time.Second/2
}

// noiseless reports whether the picture has less noise than a sensor gives, as a frozen one has that is being encoded anew.
func (c *freezeCheck) noiseless() bool { return c.Share > 0.6 }

// Live reports whether a frame is of the head's present view, and not one that the
// camera repeats. When that has gone on for too long it returns ErrFrozen, once.
func (s *Steering) Live(f *camera.Frame, v world.View) (bool, error) {
	c := &s.Freeze
	stale := c.see(f, s.bearing)
	switch {
	case c.Frozen:
		// A live picture without noise may never change while the head is limp.
		const atLatest = time.Minute
		cooled := s.Now.Sub(s.LimpUntil)
		c.Frozen = cooled < 0 || !c.Thawed && cooled < atLatest
		return !c.Frozen, nil
	case !stale || !s.scenery(f, v).detailed(): // a blank picture is the same from anywhere
		return true, nil
	case c.overdue(s.Now):
		return false, s.giveUp(f, v, ErrFrozen)
	}
	return false, nil
}
