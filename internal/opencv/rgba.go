package opencv

import (
	"image"
	"runtime"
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
	in, err := gocv.NewMatFromBytes(src.Rect.Dy(), src.Rect.Dx(), gocv.MatTypeCV8UC4, src.Pix)
	if err != nil || src.Rect.Empty() || len(src.Pix) != 4*src.Rect.Dx()*src.Rect.Dy() {
		panic("opencv: the picture is empty or its rows are not packed")
	}
	out, method := gocv.NewMat(), gocv.InterpolationArea
	defer in.Close()
	defer out.Close()
	if size.X > src.Rect.Dx() || size.Y > src.Rect.Dy() {
		method = gocv.InterpolationLinear
	}
	gocv.Resize(in, &out, image.Pt(max(size.X, 1), max(size.Y, 1)), 0, 0, method)
	runtime.KeepAlive(src)
	return &image.RGBA{Pix: out.ToBytes(), Stride: 4 * out.Cols(), Rect: image.Rect(0, 0, out.Cols(), out.Rows())}
}
