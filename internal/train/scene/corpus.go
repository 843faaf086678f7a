package scene

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
)

// Part is a share of the photographs. No photograph is in two.
type Part int

// The parts, of about 70, 12 and 18 in a hundred.
const (
	Learn Part = iota
	Tune
	Test
)

func partOf(path string) Part {
	switch n := crc32.ChecksumIEEE([]byte(filepath.Base(path))) % 100; {
	case n < 70:
		return Learn
	case n < 82:
		return Tune
	default:
		return Test
	}
}

// Corpus is what scenes are made of. It is immutable.
type Corpus struct {
	photos      []photo
	things      []thing
	print, hand []*typeface // a large family's members are listed less often
	words       []string
	digits      []mnist.Digit
	clutter     []display.Background
	grain       []float32
}

// Load reads one part of the corpus in dir or, if that is empty, of the one that
// `make corpus` has fetched. The digits are the handwritten ones to show.
func Load(ctx context.Context, dir string, part Part, digits []mnist.Digit) (*Corpus, error) {
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(cache, "saccade", "corpus")
	}
	c, err := load(ctx, dir, part, digits)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("the photographs and fonts in %s: %w; run `make corpus`, or name their folder with --corpus", dir, err)
	}
	return c, err
}

func load(ctx context.Context, dir string, part Part, digits []mnist.Digit) (*Corpus, error) {
	words, err := os.ReadFile(filepath.Join(dir, "words.txt"))
	if err != nil {
		return nil, err
	}
	c := &Corpus{words: strings.Fields(string(words)), digits: digits}
	if c.photos, err = readPart(ctx, filepath.Join(dir, "photos"), part, readPhoto); err != nil {
		return nil, err
	}
	if c.things, err = readPart(ctx, filepath.Join(dir, "things"), part, readThing); err != nil {
		return nil, err
	}
	if c.print, err = readFamilies(ctx, filepath.Join(dir, "print")); err != nil {
		return nil, err
	}
	if c.hand, err = readFamilies(ctx, filepath.Join(dir, "hand")); err != nil {
		return nil, err
	}
	if min(len(c.words), len(c.photos), len(c.things), len(c.print), len(c.hand)) == 0 {
		return nil, errors.New("one of words.txt, photos, things, print and hand holds too little")
	}
	c.weave(part)
	return c, nil
}

// weave makes the paper's clutter, and the camera's noise.
func (c *Corpus) weave(part Part) {
	rng, weaver := rand.New(rand.NewPCG(uint64(part), 0)), display.NewWeaver(display.PaperClutter)
	for range 256 {
		c.clutter = append(c.clutter, weaver.Draw(rng))
	}
	c.grain = display.Grain(rng, 2*FrameSize.X*FrameSize.Y)
}

// Photos returns the number of photographs.
func (c *Corpus) Photos() int { return len(c.photos) }

func readPart[T any](ctx context.Context, dir string, part Part, read func(string) (T, error)) ([]T, error) {
	all, err := capture.List(dir)
	if err != nil {
		return nil, err
	}
	return readAll(ctx, slices.DeleteFunc(all, func(path string) bool { return partOf(path) != part }), read)
}

func readAll[T any](ctx context.Context, paths []string, read func(string) (T, error)) ([]T, error) {
	items := make([]T, len(paths))
	return items, parallel.Each(ctx, len(paths), func(_, i int) (err error) {
		items[i], err = read(paths[i])
		return err
	})
}

func newGray(w, h int) *image.Gray { return filled(image.Pt(w, h), 0) }

// photo is a photograph at ever halved sizes.
type photo []*image.Gray

func readPhoto(path string) (photo, error) {
	const longest = 1600
	frame, err := capture.ReadPicture(path)
	if err != nil {
		return nil, err
	}
	size := frame.Size()
	scale := max(1, float64(max(size.X, size.Y))/longest)
	window := camera.NewWindow(int(float64(max(size.X, size.Y))/scale), false)
	middle := float64(window.Size) / 2 * scale
	window.Read(&frame, camera.Gaze{X: middle, Y: middle, Scale: scale})
	level := newGray(int(float64(size.X)/scale), int(float64(size.Y)/scale))
	for y := range level.Rect.Dy() {
		copy(level.Pix[y*level.Stride:][:level.Stride], window.Planes[0][y*window.Size:])
	}
	levels := photo{level}
	for min(level.Rect.Dx(), level.Rect.Dy()) >= 32 {
		level = opencv.Resize(level, level.Rect.Size().Div(2))
		levels = append(levels, level)
	}
	return levels, nil
}

// widest returns the most that the photograph can shrink and still fill a picture.
func (p photo) widest(size image.Point) float64 {
	return min(float64(p[0].Rect.Dx())/float64(size.X), float64(p[0].Rect.Dy())/float64(size.Y))
}

// anywhere returns a place round which the shrunk photograph fills a picture.
func (p photo) anywhere(d dice, size image.Point, shrink float64) (x, y float64) {
	halfW, halfH := shrink*float64(size.X)/2, shrink*float64(size.Y)/2
	return d.uniform(halfW, float64(p[0].Rect.Dx())-halfW), d.uniform(halfH, float64(p[0].Rect.Dy())-halfH)
}

// show draws the photograph with its point (x, y) in the middle of dst.
func (p photo) show(dst *image.Gray, x, y, shrink, radians float64, mirror bool) {
	level := p[min(max(int(math.Log2(shrink)+0.45), 0), len(p)-1)]
	full, flip := float64(p[0].Rect.Dx())/float64(level.Rect.Dx()), 1.0
	if mirror {
		flip = -1
	}
	draw(dst, level, stretch(full, full, 0).then(move(-x, -y)).then(stretch(flip/shrink, 1/shrink, 0)).
		then(turn(radians)).then(move(float64(dst.Rect.Dx())/2, float64(dst.Rect.Dy())/2)), opaque)
}

// thing is an object cut out of a photograph, with its luma premultiplied.
type thing struct{ luma, alpha *image.Gray }

func readThing(path string) (thing, error) {
	const side = 56
	file, err := os.Open(path)
	if err != nil {
		return thing{}, err
	}
	defer func() { _ = file.Close() }()
	picture, err := png.Decode(file)
	if err != nil {
		return thing{}, fmt.Errorf("%s: %w", path, err)
	}
	size := picture.Bounds().Size()
	t := thing{newGray(size.X, size.Y), newGray(size.X, size.Y)}
	for i := range t.luma.Pix {
		c := picture.At(i%t.luma.Stride, i/t.luma.Stride)
		_, _, _, alpha := c.RGBA()
		t.luma.Pix[i], t.alpha.Pix[i] = color.GrayModel.Convert(c).(color.Gray).Y, uint8(alpha>>8)
	}
	size = size.Mul(side).Div(max(size.X, size.Y)).Add(image.Pt(2, 2))
	return thing{opencv.Resize(t.luma, size), opencv.Resize(t.alpha, size)}, nil
}

// on returns the thing in front of a plain ground.
func (t thing) on(ground int) *image.Gray {
	picture := newGray(t.luma.Rect.Dx(), t.luma.Rect.Dy())
	for i, luma := range t.luma.Pix {
		picture.Pix[i] = uint8(min(int(luma)+ground*int(255-t.alpha.Pix[i])/255, 255))
	}
	return picture
}
