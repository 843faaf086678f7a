// Package sim is a rig without hardware: a pinhole camera on a gimbal inside a
// panorama. Its servos follow the pulses of an emulated PCA9685, so the real driver
// moves them. It shares no geometry with the controller.
package sim

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/camera"
	"example.org/saccade/internal/sim/spec"
)

// memory is how many steps of the head's past are kept, which is more than any latency.
const memory = 4096

// Direction is degrees right and up.
type Direction struct{ Pan, Tilt float64 }

// Log is what has happened to a rig.
type Log struct {
	Writes  int           // to the servo board's registers
	Pulses  int           // that the servos have been sent
	Stalled time.Duration // with a servo pushing against an end stop
	// The extremes of the pulses on channels 0 and 1, or 0 if there has been none.
	Shortest, Longest [2]time.Duration
}

// Rig is a camera.Source whose frames are stamped as they arrive. Its Bus is safe
// for concurrent use; the rest belongs to one goroutine.
type Rig struct {
	spec   Spec
	clock  actuator.Clock
	start  time.Time
	chip   *pca9685test.Chip
	lenses []*lens
	rng    *rand.Rand
	frames int64 // the index of the next
	last   [3]camera.Plane

	mu        sync.Mutex
	faults    []Fault
	servos    [2]servo // pan and tilt
	steps     int64
	nextPulse time.Duration
	past      [memory]Direction
	log       Log
}

// New returns a limp rig that looks straight ahead, as far as its stops allow.
func New(spec Spec, world *Panorama, clock actuator.Clock, seed uint64) *Rig {
	r := &Rig{spec: spec, clock: clock, start: clock.Now(), chip: pca9685test.New(), rng: rand.New(rand.NewPCG(seed, 0))}
	r.lenses = newLenses(spec, world, r.rng)
	r.chip.SetOscillator(physic.Frequency((1 + spec.ClockError) * float64(25*physic.MegaHertz)))
	for i, axis := range [2]Axis{spec.Pan, spec.Tilt} {
		at := clamp(0, axis.MinStop, axis.MaxStop)
		r.servos[i] = servo{Axis: axis, spec: &r.spec, sags: float64(i) * spec.Sag, motor: at, head: at, held: at + spec.Sag}
	}
	r.past[0], r.nextPulse = r.direction(), r.rng.N(20*time.Millisecond)
	return r
}

// Inject adds faults, and forgets those that are long over.
func (r *Rig) Inject(faults ...Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	over := func(f Fault) bool { return f.At+f.For < time.Duration(r.steps-memory)*step }
	r.faults = append(slices.DeleteFunc(r.faults, over), faults...)
}

// Show replaces the targets.
func (r *Rig) Show(targets ...Target) {
	for _, l := range r.lenses {
		l.show(targets)
	}
}

// Elapsed returns the rig's time, by which targets and faults go.
func (r *Rig) Elapsed() time.Duration { return r.clock.Now().Sub(r.start) }

// Pose returns where the head truly pointed at a time of the last four seconds.
func (r *Rig) Pose(at time.Duration) Direction {
	r.catchUp()
	defer r.mu.Unlock()
	return r.past[min(max(int64(at/step), r.steps-memory+1, 0), r.steps)%memory]
}

// Driven reports whether either servo is getting pulses.
func (r *Rig) Driven() bool { return r.chip.Pulse(0) != 0 || r.chip.Pulse(1) != 0 }

// Log returns the log so far.
func (r *Rig) Log() Log {
	r.catchUp()
	defer r.mu.Unlock()
	return r.log
}

func (r *Rig) direction() Direction { return Direction{r.servos[0].head, r.servos[1].head} }

// catchUp locks the rig, and runs its mechanics up to the present.
func (r *Rig) catchUp() {
	until := r.Elapsed()
	r.mu.Lock()
	for now := time.Duration(r.steps) * step; now+step <= until; now += step {
		r.strike(now)
		if now >= r.nextPulse {
			r.sendPulses(now)
		}
		_, unpowered := suffers(r.faults, NoPower, now)
		for i, jam := range [2]Trouble{PanJam, TiltJam} {
			if _, jammed := suffers(r.faults, jam, now); r.servos[i].advance(now, !unpowered, jammed) {
				r.log.Stalled += step
			}
		}
		r.steps++
		r.past[r.steps%memory] = r.direction()
	}
}

// strike starts the servo board's faults.
func (r *Rig) strike(now time.Duration) {
	for _, f := range r.faults {
		switch starts := f.At >= now && f.At < now+step; {
		case starts && f.Trouble == BusErrors:
			r.chip.FailNext(int(f.For / time.Millisecond))
		case starts && f.Trouble == BrownOut:
			r.chip.BrownOut()
		}
	}
}

func (r *Rig) sendPulses(now time.Duration) {
	const meanWait = 10 * time.Millisecond // for the next pulse
	r.nextPulse += r.chip.Period()
	for i := range r.servos {
		s, channel := &r.servos[i], i
		if r.spec.Swapped {
			channel = 1 - i
		}
		pulse := r.chip.Pulse(channel)
		s.heard = append(s.heard, order{now + millis(r.spec.Delay) - meanWait, pulse})
		if pulse != 0 {
			r.log.Pulses++
			r.log.Shortest[channel], r.log.Longest[channel] = min(cmp.Or(r.log.Shortest[channel], pulse), pulse), max(r.log.Longest[channel], pulse)
		}
	}
}

// Bus returns the I2C bus with the servo board on it.
func (r *Rig) Bus() i2c.Bus { return bus{r.chip, r} }

type bus struct {
	i2c.Bus
	rig *Rig
}

func (b bus) Tx(address uint16, w, r []byte) error {
	b.rig.catchUp()
	defer b.rig.mu.Unlock()
	if len(w) > 1 {
		b.rig.log.Writes++
	}
	return b.Bus.Tx(address, w, r)
}

// Exposed returns the middle of a frame's exposure.
func (r *Rig) Exposed(frame uint64) time.Duration {
	return time.Duration(float64(frame) / r.spec.FrameRate * float64(time.Second))
}

// Next returns the newest frame that has arrived, or waits for the next. Like a
// live camera, it returns camera.ErrStalled after a second or so without one.
func (r *Rig) Next(ctx context.Context) (camera.Frame, error) {
	latency, asked := millis(r.spec.Latency), r.Elapsed()
	r.frames = max(r.frames, int64((asked-latency).Seconds()*r.spec.FrameRate))
	for ctx.Err() == nil {
		seq := uint64(r.frames)
		exposed := r.Exposed(seq)
		r.frames++
		_, silent := suffers(r.faults, Stall, exposed)
		if _, lossy := suffers(r.faults, Drops, exposed); silent || lossy && r.rng.IntN(2) == 0 {
			if r.clock.Sleep(exposed + latency - r.Elapsed()); r.Elapsed()-asked > time.Second {
				return camera.Frame{}, fmt.Errorf("sim: %w", camera.ErrStalled)
			}
			continue
		}
		// Painting comes first, so that in real time it is part of the latency.
		r.clock.Sleep(exposed + millis(r.spec.Exposure/2) - r.Elapsed())
		frame := camera.Frame{Width: r.spec.Width, Height: r.spec.Height, Seq: seq, Captured: r.start.Add(exposed + latency)}
		if len(r.lenses) > 1 {
			frame.Format = camera.YUV420
		}
		for i, l := range r.lenses {
			if _, frozen := suffers(r.faults, Frozen, exposed); !frozen || r.last[i].Pix == nil {
				r.last[i] = camera.Plane{Pix: l.expose(exposed, r.Pose, r.faults), Stride: l.spec.Width}
			}
			frame.Planes[i] = r.last[i]
		}
		r.clock.Sleep(exposed + latency - r.Elapsed())
		return frame, nil
	}
	return camera.Frame{}, ctx.Err()
}

// Close does nothing.
func (r *Rig) Close() error { return nil }

type (
	// Spec is what a rig is truly like.
	Spec = spec.Rig
	// Axis is how one servo is fitted.
	Axis = spec.Axis
)

// DefaultSpec is a Raspberry Pi camera on a kit of micro servos.
var DefaultSpec = spec.Default

func millis(count float64) time.Duration { return time.Duration(count * float64(time.Millisecond)) }
