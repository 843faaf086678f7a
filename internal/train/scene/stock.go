package scene

import (
	"bytes"
	"context"
	"embed"
	"image"
	"image/jpeg"
	"io/fs"
	"math/rand/v2"

	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/labelled"
)

//go:embed photos/*.jpg
var stockPhotos embed.FS

// few is the most pictures of a label that are taken to show one thing rather than a kind of thing.
const few = 30

// Lesson is what a user gives to teach from.
type Lesson struct {
	// Crops has at least one for each label.
	Crops [][]*Crop
	// Places are pictures with no target. What is transparent in them is filled in.
	Places []*image.RGBA
	Colour bool    // scenes have colour
	Turn   float64 // the most that a target is tilted, in radians
}

// Objects paints scenes with a lesson's targets. It is immutable.
type Objects struct {
	Lesson
	corpus        *Corpus // the paper's clutter, with the inky crops as its digits
	stock, places []colourPhoto
	colours       []colour // that targets have
	// The shares of scenes that are the paper's display, and of backdrops that are its clutter.
	displayShare, clutterShare float64
}

// NewObjects prepares the Learn or the Tune part of the embedded photographs as a lesson's backdrops.
func NewObjects(ctx context.Context, l Lesson, part Part) (_ *Objects, err error) {
	const tuneEvery, coloursEach = 5, 100
	o := &Objects{Lesson: l, corpus: &Corpus{}, displayShare: 0.02, clutterShare: 0.03}
	o.corpus.weave(part)
	all, _ := fs.Glob(stockPhotos, "photos/*") // the pattern is sound
	var names []string
	for i, name := range all {
		if (i%tuneEvery == 2) == (part == Tune) {
			names = append(names, name)
		}
	}
	if o.stock, err = readAll(ctx, names, readStock); err != nil {
		return nil, err
	}
	for _, place := range l.Places {
		o.places = append(o.places, newColourPhoto(place))
	}
	total := 0
	for _, crops := range l.Crops {
		for i, c := range crops {
			if total++; i < coloursEach {
				o.colours = append(o.colours, meanColour(c.Picture))
			}
		}
	}
	if o.corpus.digits = inks(l.Crops, total); o.corpus.digits != nil {
		o.displayShare, o.clutterShare = 0.62, 0.25
	}
	return o, nil
}

func readStock(name string) (colourPhoto, error) {
	file, _ := stockPhotos.ReadFile(name) // Glob has found it
	picture, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return newColourPhoto(labelled.Fit(picture, FrameSize.X, labelled.Average)), nil
}

// inks returns the crops as digits for the paper's display, if most are light on black.
func inks(labels [][]*Crop, total int) (digits []mnist.Digit) {
	for _, crops := range labels {
		for _, c := range crops {
			if !c.inky() {
				continue
			}
			small, ink := c.sized(mnist.Side), new([mnist.Side * mnist.Side]byte)
			w, h := small.Rect.Dx(), small.Rect.Dy()
			for i := range w * h {
				ink[(i/w+(mnist.Side-h)/2)*mnist.Side+i%w+(mnist.Side-w)/2] = small.Pix[4*i]
			}
			digits = append(digits, mnist.Digit{Ink: ink, Label: c.Label})
		}
	}
	if 2*len(digits) < total {
		return nil
	}
	return digits
}

// anyCrop draws each label equally often, however many pictures it has.
func (o *Objects) anyCrop(d dice) *Crop { return oneOf(d, oneOf(d, o.Crops)) }

func (o *Objects) newPainter(rng *rand.Rand, size image.Point, empty bool) *objectPainter {
	return &objectPainter{
		painter: painter{Corpus: o.corpus, dice: dice{rng}, empty: empty},
		objects: o, canvas: newSprite(size, colour{255 * rng.Float64(), 255 * rng.Float64(), 255 * rng.Float64()}),
	}
}

// develop lights the canvas, and takes its picture.
//
//go:norace
func (s *objectPainter) develop() Scene {
	// The light only ever dims, and a target may as well be brighter than in its crop.
	const flat = 128
	size := s.canvas.Rect.Size()
	s.Picture = filled(size, flat*9/8)
	s.light()
	cb, cr := newGray(size.X, size.Y), newGray(size.X, size.Y)
	for i, light := range s.Picture.Pix {
		p, gain := s.canvas.Pix[4*i:][:3], int32(light)
		r, g, b := min(int32(p[0])*gain/flat, 255), min(int32(p[1])*gain/flat, 255), min(int32(p[2])*gain/flat, 255)
		// As color.RGBToYCbCr, which is too slow for this.
		s.Picture.Pix[i] = uint8((19595*r + 38470*g + 7471*b + 1<<15) >> 16)
		cb.Pix[i], cr.Pix[i] = uint8(128+(32768*b-11056*r-21712*g+1<<14)>>16), uint8(128+(32768*r-27440*g-5328*b+1<<14)>>16)
	}
	if s.objects.Colour {
		for i, plane := range [2]*image.Gray{cb, cr} {
			s.Chroma[i] = opencv.Blur(opencv.Average(plane, size.Add(image.Pt(1, 1)).Div(2)), s.blur/2, s.blur/2)
		}
	}
	s.photograph()
	return s.Scene
}
