package controller

import (
	"hash/crc32"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// repeats notices a camera that sends one picture again and again. That alone is no
// fault, as video of a still scene does so too; it is one once the head has turned.
type repeats struct {
	Digest uint32
	Pose   actuator.Pose // when the picture was new
	Probes [256]byte     // pixels from all over the last frame
	Share  float64       // of those, that have lately been the same from frame to frame
	Thawed bool          // it has changed since the head was last given up

	arrived time.Time // since when the head has been at rest in another pose, if it has
}

func rowBytes(f *camera.Frame) int {
	if f.Format == camera.BGR {
		return 3 * f.Width
	}
	return f.Width
}

// digestOf reads only some rows, which any real change of view alters.
func digestOf(f *camera.Frame) (digest uint32) {
	const rows = 48
	plane := f.Planes[0]
	for y := 0; y < f.Height; y += max(f.Height/rows, 1) {
		digest = crc32.Update(digest, crc32.IEEETable, plane.Pix[y*plane.Stride:][:rowBytes(f)])
	}
	return digest
}

// probe returns the share of some pixels that are as they were in the last frame.
func (r *repeats) probe(f *camera.Frame) (same float64) {
	const side = 16
	plane := f.Planes[0]
	for i, was := range r.Probes {
		x, y := (2*(i%side)+1)*rowBytes(f)/(2*side), (2*(i/side)+1)*f.Height/(2*side)
		if r.Probes[i] = plane.Pix[y*plane.Stride+x]; r.Probes[i] == was {
			same += 1.0 / (side * side)
		}
	}
	return same
}

// see reports whether a frame repeats one from a clearly different pose.
func (r *repeats) see(f *camera.Frame, b actuator.Bearing) (stale bool) {
	const beyondBacklash, memory = 5, 10 // degrees; frames
	digest := digestOf(f)
	changed := digest != r.Digest
	r.Digest, r.Thawed = digest, r.Thawed || changed
	r.Share += (r.probe(f) - r.Share) / memory
	if changed || b.State == actuator.Unknown || b.State == actuator.Limp {
		r.Pose = b.Pose
	}
	switch stale = r.Pose.Distance(b.Pose) > beyondBacklash; {
	case !stale || b.State != actuator.Arrived:
		r.arrived = time.Time{}
	case r.arrived.IsZero():
		r.arrived = f.Captured
	}
	return stale
}

// overdue reports whether the picture is stale for longer than a late stream explains.
func (r *repeats) overdue(now time.Time) bool {
	return !r.arrived.IsZero() && now.Sub(r.arrived) > time.Second/2
}

// noiseless reports whether the picture has less noise than a sensor gives, as a frozen one has that is being encoded anew.
func (r *repeats) noiseless() bool { return r.Share > 0.6 }

// fresh reports whether a frame is of the head's present view, and not one that the
// camera repeats. When that has gone on for too long it returns ErrFrozen, once.
func (n *neck) fresh(f *camera.Frame, v View) (bool, error) {
	stale := n.repeats.see(f, n.bearing)
	if n.frozen {
		// A live picture without noise may never change while the head is limp.
		const atLatest = time.Minute
		cooled := n.now.Sub(n.limpUntil)
		n.frozen = cooled < 0 || !n.repeats.Thawed && cooled < atLatest
		return !n.frozen, nil
	}
	if !stale {
		return true, nil
	}
	// A blank picture is the same from anywhere.
	if n.witness.drawWorld(&n.witness.now, f, v); !n.witness.now.detailed() {
		return true, nil
	}
	if n.repeats.overdue(n.now) {
		return false, n.giveUp(f, v, ErrFrozen)
	}
	return false, nil
}
