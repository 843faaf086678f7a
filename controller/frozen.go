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
	Share  float64       // of the latest frames, that were repeats

	changed bool      // in the last frame
	arrived time.Time // since when the head has been at rest in another pose, if it has
}

// digestOf reads only some rows, which any real change of view alters.
func digestOf(f *camera.Frame) (digest uint32) {
	const rows = 48
	plane, length := f.Planes[0], f.Width
	if f.Format == camera.BGR {
		length *= 3
	}
	for y := 0; y < f.Height; y += max(f.Height/rows, 1) {
		digest = crc32.Update(digest, crc32.IEEETable, plane.Pix[y*plane.Stride:][:length])
	}
	return digest
}

// see reports whether a frame repeats one from a clearly different pose.
func (r *repeats) see(f *camera.Frame, b actuator.Bearing) (stale bool) {
	const beyondBacklash, memory = 5, 30 // degrees; frames
	digest := digestOf(f)
	r.changed, r.Digest, r.Share = digest != r.Digest, digest, r.Share*(1-1.0/memory)
	if !r.changed {
		r.Share += 1.0 / memory
	}
	if r.changed || b.State == actuator.Unknown || b.State == actuator.Limp {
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

// mostly reports whether a picture changes as seldom as a frozen one that is being encoded anew.
func (r *repeats) mostly() bool { return r.Share > 0.7 }
