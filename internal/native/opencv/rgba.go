package opencv

import (
	"image"
	"slices"

	"gocv.io/x/gocv"
)

// BGR returns a copy of a picture, or of a part of one, without its alpha.
func BGR(picture *image.RGBA) Pixels {
	p := Pixels{Width: picture.Rect.Dx(), Height: picture.Rect.Dy(), Channels: 3}
	for y := range p.Height {
		for rgba := range slices.Chunk(picture.Pix[y*picture.Stride:][:4*p.Width], 4) {
			p.Pix = append(p.Pix, rgba[2], rgba[1], rgba[0])
		}
	}
	return p
}

// ResizeRGBA is Resize for four channels, each on its own. The rows must be packed.
func ResizeRGBA(src *image.RGBA, size image.Point) *image.RGBA {
	method := gocv.InterpolationArea
	if size.X > src.Rect.Dx() || size.Y > src.Rect.Dy() {
		method = gocv.InterpolationLinear
	}
	out := rgbaPixels(src).filter(resize(size, method))
	return &image.RGBA{Pix: out.Pix, Stride: 4 * out.Width, Rect: image.Rect(0, 0, out.Width, out.Height)}
}
