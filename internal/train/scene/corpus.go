package scene

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/saccade/camera/capture"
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
