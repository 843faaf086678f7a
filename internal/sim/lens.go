package sim

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.org/saccade/internal/opencv"
)

// lens paints what the camera sees.
type lens struct {
	spec     *Spec
	focal    float64
	world    *image.Gray
	targets  []Target
	passerBy *image.Gray
	rng      *rand.Rand
	noise    []int8

	// The last picture before noise, and the directions of the head and the targets
	// at both ends of its exposure. It is painted again only if they change.
	clean, spare []byte
	painted      []Direction
}

func newLens(spec *Spec, world *Panorama, rng *rand.Rand) *lens {
	focal := float64(spec.Width) / 2 / math.Tan(spec.FieldOfView*degree/2)
	return &lens{spec: spec, focal: focal, world: world.at(focal), rng: rng}
}

// open prepares for the first picture, which a rig that is only moved never takes.
func (l *lens) open() {
	pixels := l.spec.Width * l.spec.Height
	l.clean, l.spare, l.noise = make([]byte, pixels), make([]byte, pixels), make([]int8, 1<<16+l.spec.Width)
	l.passerBy = blotches(l.rng, image.Pt(120, 400), 10)
	for i := range l.noise {
		l.noise[i] = int8(clamp(math.Round(l.spec.Noise*l.rng.NormFloat64()), -127, 127))
	}
}

// show brings the targets' pictures to the size at which they are seen. Their pixels are
// squares, as on a screen.
func (l *lens) show(targets []Target) {
	l.targets, l.painted = slices.Clone(targets), nil
	for i, t := range targets {
		size, seen := t.Picture.Rect.Size(), int(math.Round(t.span()*l.focal))
		l.targets[i].Picture = opencv.Average(t.Picture, image.Pt(size.X*seen/size.Y, seen))
	}
}

// mounted returns the axes of the stored picture when the head points somewhere.
func (l *lens) mounted(head Direction) axes {
	a := facing(head).turned(l.spec.Roll)
	if l.spec.Mirror {
		a.right = mix(-1, a.right, 0, vector{})
	}
	return a.turned(float64(l.spec.Rotation))
}

// pixel returns where in the stored picture a direction falls.
func (l *lens) pixel(view axes, v vector) (x, y float64, inFront bool) {
	x, y, inFront = view.project(v)
	return float64(l.spec.Width)/2 + l.focal*x, float64(l.spec.Height)/2 + l.focal*y, inFront
}

func (l *lens) rayAt(view axes, x, y float64) vector {
	return view.ray((x-float64(l.spec.Width)/2)/l.focal, (y-float64(l.spec.Height)/2)/l.focal)
}

// expose returns a new picture whose exposure has its middle at some time.
//
//go:norace
func (l *lens) expose(middle time.Duration, pose func(time.Duration) Direction, faults []Fault) []byte {
	if l.clean == nil {
		l.open()
	}
	shutter := shutter{middle, millis(l.spec.Exposure), pose}
	targets := slices.Clip(l.targets)
	if f, ok := suffers(faults, PasserBy, middle); ok {
		targets = append(targets, Target{l.passerBy, 50, func(at time.Duration) (Direction, bool) {
			return Direction{-45 + 90*float64(at-f.At)/float64(f.For), -10}, true
		}})
	}
	targets = slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { _, there := t.Path(middle); return !there })
	state := []Direction{pose(shutter.at(0)), pose(shutter.at(1))}
	for _, t := range targets {
		opens, _ := t.Path(shutter.at(0))
		closes, _ := t.Path(shutter.at(1))
		state = append(state, opens, closes)
	}
	if !slices.Equal(state, l.painted) {
		l.painted = state
		l.paintWorld(pose(middle))
		l.smear(shutter)
		for _, t := range targets {
			l.paintTarget(t, shutter)
		}
	}
	dim := 0
	if _, dark := suffers(faults, Dark, middle); dark {
		dim = 5
	}
	pixels := make([]byte, len(l.clean))
	for row := 0; row < len(pixels); row += l.spec.Width {
		out := pixels[row:][:l.spec.Width]
		clean, noise := l.clean[row:][:len(out)], l.noise[l.rng.IntN(1<<16):][:len(out)]
		for i := range out {
			out[i] = uint8(min(max(int(clean[i]>>(dim&7))+int(noise[i]), 0), 255))
		}
	}
	return pixels
}

// shutter is one exposure, and the head's motion during it.
type shutter struct {
	middle, length time.Duration
	pose           func(time.Duration) Direction
}

// at returns the time at which a share of it has passed.
func (s shutter) at(share float64) time.Duration {
	return s.middle + time.Duration((share-0.5)*float64(s.length))
}
