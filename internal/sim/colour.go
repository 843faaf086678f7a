package sim

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"

	"example.org/saccade/internal/native/opencv"
)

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

// NewTarget returns a target with a picture's colour and transparency, which has no
// height or path yet. The picture's rows must be packed.
func NewTarget(picture *image.RGBA) Target {
	t := Target{Picture: luma.of(picture, picture.Rect.Size()), colour: picture}
	if !picture.Opaque() {
		t.Alpha = image.NewGray(picture.Rect)
		for i := range t.Alpha.Pix {
			t.Alpha.Pix[i] = picture.Pix[4*i+3]
		}
	}
	return t
}

// seenIn returns the target with one of its planes as its picture, so many pixels high.
// Its pixels are squares, as on a screen.
func (t Target) seenIn(p plane, height int) Target {
	const longest = 1 << 14 // a strip that fills the view's height would take gigabytes
	size := t.Picture.Rect.Size()
	height = min(height, longest, longest*size.Y/size.X)
	if p != luma {
		t.Picture = p.of(t.colour, size)
	}
	size = image.Pt(size.X*height/size.Y, height)
	if t.Picture = opencv.Average(t.Picture, size); t.Alpha != nil {
		t.Alpha = opencv.Average(t.Alpha, size)
	}
	return t
}

// InColour returns the panorama for a colour camera. A rig that stands in it gives
// YUV420 frames instead of grey ones.
func (p *Panorama) InColour() *Panorama {
	return &Panorama{picture: p.picture, tint: p.tint, chroma: []*Panorama{{picture: p.tint(blueChroma)}, {picture: p.tint(redChroma)}}}
}

// tintRoom returns a chroma plane of faintly tinted walls and bolder panels.
func tintRoom(p plane, size image.Point, panels []image.Rectangle) *image.Gray {
	rng := rand.New(rand.NewPCG(2, uint64(p)))
	tint := blotches(rng, size, 12)
	for i, v := range tint.Pix {
		tint.Pix[i] = uint8(p.black() + (int(v)-p.black())/5)
	}
	for _, panel := range panels {
		draw.Draw(tint, panel, image.NewUniform(color.Gray{uint8(p.black() - 30 + rng.IntN(61))}), image.Point{}, draw.Src)
	}
	return tint
}
