package sim

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// lens paints one plane of what the camera sees.
type lens struct {
	plane    plane
	spec     Spec // with the plane's size
	focal    float64
	world    *image.Gray
	targets  []Target
	passerBy *image.Gray
	clock    overlay
	rng      *rand.Rand
	noise    []int8

	// The last picture before noise, and the directions of the head and the targets
	// at both ends of its exposure. It is painted again only if they change.
	clean, spare []byte
	painted      []Direction
}

// newLenses returns a lens for each plane that the world has.
func newLenses(spec Spec, world *Panorama, rng *rand.Rand) []*lens {
	focal := float64(spec.Width) / 2 / math.Tan(spec.FieldOfView*degree/2)
	lenses := []*lens{{spec: spec, focal: focal, world: world.at(focal), rng: rng}}
	// A chroma sample is the mean of four pixels, which halves its noise.
	spec.Width, spec.Height, spec.Noise = (spec.Width+1)/2, (spec.Height+1)/2, spec.Noise/2
	for i, chroma := range world.chroma {
		lenses = append(lenses, &lens{plane: blueChroma + plane(i), spec: spec, focal: focal / 2, world: chroma.at(focal / 2), rng: rng})
	}
	return lenses
}

// open prepares for the first picture, which a rig that is only moved never takes.
func (l *lens) open() {
	pixels := l.spec.Width * l.spec.Height
	l.clean, l.spare, l.noise = make([]byte, pixels), make([]byte, pixels), make([]int8, 1<<16+l.spec.Width)
	if l.passerBy = blotches(l.rng, image.Pt(120, 400), 10); l.plane != luma {
		l.passerBy = l.plane.of(nil, l.passerBy.Rect.Size())
	}
	for i := range l.noise {
		l.noise[i] = int8(clamp(math.Round(l.spec.Noise*l.rng.NormFloat64()), -127, 127))
	}
}

// show brings the targets' pictures to the size at which they are seen.
func (l *lens) show(targets []Target) {
	l.targets, l.painted = slices.Clone(targets), nil
	for i, t := range targets {
		l.targets[i] = t.seenIn(l.plane, int(math.Round(t.span()*l.focal)))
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
		targets = append(targets, Target{Picture: l.passerBy, Height: 50, Path: func(at time.Duration) (Direction, bool) {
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
	lit := l.clean
	if _, dark := suffers(faults, Dark, middle); dark {
		const dim = 32
		lit = l.spare
		for i, v := range l.clean {
			lit[i] = uint8(l.plane.black() + (int(v)-l.plane.black())/dim)
		}
	}
	pixels := make([]byte, len(l.clean))
	for row := 0; row < len(pixels); row += l.spec.Width {
		out := pixels[row:][:l.spec.Width]
		clean, noise := lit[row:][:len(out)], l.noise[l.rng.IntN(1<<16):][:len(out)]
		for i := range out {
			out[i] = uint8(min(max(int(clean[i])+int(noise[i]), 0), 255))
		}
	}
	if _, clock := suffers(faults, Overlay, middle); clock && l.plane == luma {
		l.clock.draw(&image.Gray{Pix: pixels, Stride: l.spec.Width, Rect: image.Rect(0, 0, l.spec.Width, l.spec.Height)}, middle)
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

// overlay is the clock that a network camera draws in a corner: white figures with a
// black edge, straight onto the picture. The zero value is ready for use.
type overlay struct{ face font.Face }

func (o *overlay) draw(picture *image.Gray, at time.Duration) {
	size := max(picture.Rect.Dy()/14, 24)
	if o.face == nil { // neither call fails for a font that is built in
		typeface, _ := opentype.Parse(goregular.TTF)
		o.face, _ = opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(size), DPI: 72})
	}
	text := time.Date(2026, 3, 27, 14, 58, 36, 0, time.UTC).Add(at).Format(time.DateTime)
	write := func(ink image.Image, dx, dy int) {
		(&font.Drawer{Dst: picture, Src: ink, Face: o.face, Dot: fixed.P(size/2+dx, size*5/4+dy)}).DrawString(text)
	}
	for corner := range 4 {
		write(image.Black, corner%2*2-1, corner/2*2-1)
	}
	write(image.White, 0, 0)
}

// plane is one of a YUV420 frame's. Each is painted by a lens of its own.
type plane int

const (
	luma plane = iota
	blueChroma
	redChroma
)

// black returns the plane's value where there is no light.
func (p plane) black() int { return 128 * min(int(p), 1) }

// of returns that plane of a picture, at full size. Without a picture, it is that of black.
func (p plane) of(picture *image.RGBA, size image.Point) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: size})
	switch {
	case picture == nil:
		draw.Draw(out, out.Rect, image.NewUniform(color.Gray{uint8(p.black())}), image.Point{}, draw.Src)
	case p == luma:
		draw.Draw(out, out.Rect, picture, image.Point{}, draw.Src)
	default:
		for i := range out.Pix {
			_, cb, cr := color.RGBToYCbCr(picture.Pix[4*i], picture.Pix[4*i+1], picture.Pix[4*i+2])
			out.Pix[i] = [...]uint8{blueChroma: cb, redChroma: cr}[p]
		}
	}
	return out
}
