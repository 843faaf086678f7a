package scene

import (
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"example.org/saccade/internal/train/labelled"
)

// glyph is the stencil of one character. Its measures are in the stencil's pixels.
type glyph struct {
	stencil *image.Gray
	ink     image.Rectangle
	// The pen's place on the baseline before the character, and how far it then moves.
	originX, originY, advance float64
	unit                      float64 // the height of a digit
}

// newGlyph measures a lone stencil, as one of a row of digits.
func newGlyph(stencil *image.Gray) glyph {
	g := glyph{stencil: stencil, ink: inkOf(stencil)}
	g.unit = g.height()
	gap := max(0.08*g.unit, (0.5*g.unit-float64(g.ink.Dx()))/2)
	g.originX, g.originY, g.advance = float64(g.ink.Min.X)-gap, float64(g.ink.Min.Y+g.ink.Max.Y)/2+g.unit/2, float64(g.ink.Dx())+2*gap
	return g
}

// height is the ink's, or more for a digit that is wider than tall.
func (g *glyph) height() float64 { return max(float64(g.ink.Dy()), 0.8*float64(g.ink.Dx()), 1) }

func (g *glyph) centre() (x, y float64) {
	return float64(g.ink.Min.X+g.ink.Max.X) / 2, float64(g.ink.Min.Y+g.ink.Max.Y) / 2
}

// weight returns about how wide the strokes are, as a share of a digit's height.
func (g *glyph) weight() float64 {
	sum := 0
	for _, v := range g.stencil.Pix {
		sum += int(v)
	}
	return float64(sum) / 255 / (2.4 * g.unit * g.unit)
}

// inkOf returns the box round what has at least a third of the strongest ink.
func inkOf(stencil *image.Gray) image.Rectangle {
	return labelled.Extent(stencil, slices.Max(stencil.Pix)/3)
}

// typeface is a font's printable ASCII characters.
type typeface struct {
	glyphs [128]glyph
	weight float64
}

// readFamilies reads a folder of fonts for each family. A family is listed in
// proportion to the square root of its number of fonts.
func readFamilies(ctx context.Context, dir string) ([]*typeface, error) {
	families, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var list []*typeface
	for _, family := range families {
		files, err := os.ReadDir(filepath.Join(dir, family.Name()))
		if err != nil {
			return nil, err
		}
		var paths []string
		for _, file := range files {
			paths = append(paths, filepath.Join(dir, family.Name(), file.Name()))
		}
		faces, err := readAll(ctx, paths, readTypeface)
		if err != nil {
			return nil, err
		}
		for _, face := range faces {
			for i := 0; face != nil && i < int(12/math.Sqrt(float64(len(faces)))); i++ {
				list = append(list, face)
			}
		}
	}
	return list, nil
}

// readTypeface returns nil for a font that lacks a letter or digit.
func readTypeface(path string) (*typeface, error) {
	const pointSize = 52 // gives digits of about 36 px
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := opentype.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: pointSize, DPI: 72})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t := &typeface{}
	for char := '!'; char <= '~'; char++ {
		box, advance, ok := face.GlyphBounds(char)
		if (!ok || box.Empty()) && unicode.In(char, unicode.Letter, unicode.Digit) {
			return nil, nil //nolint:nilnil // such a font is passed over
		}
		origin := image.Pt(2-box.Min.X.Floor(), 2-box.Min.Y.Floor())
		stencil := newGray(origin.X+box.Max.X.Ceil()+2, origin.Y+box.Max.Y.Ceil()+2)
		alpha := &image.Alpha{Pix: stencil.Pix, Stride: stencil.Stride, Rect: stencil.Rect}
		(&font.Drawer{Dst: alpha, Src: image.Opaque, Face: face, Dot: fixed.P(origin.X, origin.Y)}).DrawString(string(char))
		t.glyphs[char] = glyph{stencil, inkOf(stencil), float64(origin.X), float64(origin.Y), float64(advance) / 64, 0}
	}
	for i := range t.glyphs {
		t.glyphs[i].unit = t.glyphs['8'].height()
	}
	t.weight = t.glyphs['3'].weight()
	return t, nil
}
