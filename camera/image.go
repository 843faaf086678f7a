package camera

import (
	"image"
	"image/color"
	"image/draw"
)

// FromGray wraps img, which must not change afterwards, as a frame.
func FromGray(img *image.Gray) Frame {
	return Frame{Format: Grey, Width: img.Rect.Dx(), Height: img.Rect.Dy(), Planes: [3]Plane{{img.Pix, img.Stride}}}
}

// FromImage returns img as a frame, whose (0, 0) is the top left of img's bounds.
//
// An *image.Gray is not copied, nor is a 4:2:0 *image.YCbCr, as from most JPEGs, whose bounds
// start at even coordinates, so these must not change afterwards. Any other image is
// copied at 8 bits, and laid over the grey that a Window shows beyond the picture.
func FromImage(img image.Image) Frame {
	bounds := img.Bounds()
	f := Frame{Width: bounds.Dx(), Height: bounds.Dy()}
	switch img := img.(type) {
	case *image.Gray:
		return FromGray(img)
	case *image.YCbCr:
		// Elsewhere, its chroma samples cover other pixels than a frame's do.
		aligned := bounds.Min.X >= 0 && bounds.Min.Y >= 0 && bounds.Min.X%2 == 0 && bounds.Min.Y%2 == 0
		if img.SubsampleRatio == image.YCbCrSubsampleRatio420 && aligned {
			f.Format, f.Planes = YUV420, [3]Plane{{img.Y, img.YStride}, {img.Cb, img.CStride}, {img.Cr, img.CStride}}
			return f
		}
	}
	flat := image.NewRGBA(bounds)
	draw.Draw(flat, bounds, image.NewUniform(color.Gray{midGrey}), image.Point{}, draw.Src)
	draw.Draw(flat, bounds, img, bounds.Min, draw.Over)
	bgr := make([]byte, 0, 3*f.Width*f.Height)
	for rgba := flat.Pix; len(rgba) > 0; rgba = rgba[4:] {
		bgr = append(bgr, rgba[2], rgba[1], rgba[0])
	}
	f.Format, f.Planes[0] = BGR, Plane{bgr, 3 * f.Width}
	return f
}
