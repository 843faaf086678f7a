package camera

import (
	"image"
	"image/color"
)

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
