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

// RGBA returns an upright copy of a frame that passes Check. It is for showing
// the frame; a search reads windows instead.
func (f *Frame) RGBA() *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: f.Size()})
	origin, colStep, rowStep := f.Orientation.steps(f.Width, f.Height)
	for y := range f.Height {
		row, at := f.Planes[0].Pix[y*f.Planes[0].Stride:], origin+y*rowStep
		for x := range f.Width {
			var r, g, b uint8
			switch f.Format {
			case Grey:
				r, g, b = row[x], row[x], row[x]
			case BGR:
				r, g, b = row[3*x+2], row[3*x+1], row[3*x]
			case YUV420:
				cb, cr := f.Planes[1], f.Planes[2]
				r, g, b = color.YCbCrToRGB(row[x], cb.Pix[y/2*cb.Stride+x/2], cr.Pix[y/2*cr.Stride+x/2])
			}
			*(*[4]uint8)(picture.Pix[4*(at+x*colStep):]) = [4]uint8{r, g, b, 255}
		}
	}
	return picture
}
