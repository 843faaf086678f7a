package opencv

// #include "remix.h"
import "C"

import (
	"image"
	"math"

	"gocv.io/x/gocv"

	"example.org/saccade/camera"
)

func filter(src *image.Gray, op func(src gocv.Mat, dst *gocv.Mat) error) *image.Gray {
	out := greyPixels(src).filter(op)
	return &image.Gray{Pix: out.Pix, Stride: out.Width, Rect: image.Rect(0, 0, out.Width, out.Height)}
}

// Blur returns a picture blurred by a Gaussian with the given deviations, in pixels.
func Blur(src *image.Gray, across, down float64) *image.Gray {
	const least = 0.01 // to OpenCV, 0 means "derive it"
	return filter(src, func(in gocv.Mat, out *gocv.Mat) error {
		return gocv.GaussianBlur(in, out, image.Point{}, max(across, least), max(down, least), gocv.BorderReplicate)
	})
}

// Resize returns a picture at another size: averaged if smaller, interpolated if larger.
func Resize(src *image.Gray, size image.Point) *image.Gray {
	if size.X > src.Rect.Dx() {
		return filter(src, resize(size, gocv.InterpolationLinear))
	}
	return Average(src, size)
}

// Average is Resize for a picture whose pixels are squares: each new one is the mean of those under it.
func Average(src *image.Gray, size image.Point) *image.Gray {
	return filter(src, resize(size, gocv.InterpolationArea))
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

func resize(size image.Point, method gocv.InterpolationFlags) func(gocv.Mat, *gocv.Mat) error {
	return func(in gocv.Mat, out *gocv.Mat) error {
		return gocv.Resize(in, out, image.Pt(max(size.X, 1), max(size.Y, 1)), 0, 0, method)
	}
}

// Stretch changes each byte in place, so that from becomes to and every distance from it grows by gain.
func Stretch(pix []byte, from, to, gain float32) {
	if len(pix) == 0 {
		return
	}
	mat := Pixels{Pix: pix, Width: len(pix), Height: 1, Channels: 1}.mat()
	defer mat.Close()
	check(mat.ConvertToWithParams(&mat, gocv.MatTypeCV8U, gain, to-from*gain))
}

// Recompress returns a picture as it would be after saving it as a JPEG.
func Recompress(src *image.Gray, quality int) *image.Gray {
	return filter(src, func(in gocv.Mat, out *gocv.Mat) error {
		file, err := gocv.IMEncodeWithParams(gocv.JPEGFileExt, in, []int{gocv.IMWriteJpegQuality, quality})
		if err != nil {
			return err
		}
		defer file.Close()
		return gocv.IMDecodeIntoMat(file.GetBytes(), gocv.IMReadGrayScale, out)
	})
}

// Remix changes the matrix of a YUV420 frame in place. cb and cr say what one step of each old
// chroma adds to luma, and what it is worth in the new Cb and Cr. No weight may reach 2.
func Remix(f camera.Frame, cb, cr [3]float64) {
	check(f.Check())
	var weights [6]C.short
	for i := range 3 {
		weights[2*i], weights[2*i+1] = C.short(math.Round(cb[i]*C.SACCADE_REMIX_UNIT)), C.short(math.Round(cr[i]*C.SACCADE_REMIX_UNIT))
	}
	row := func(plane, y int) *C.uchar { return (*C.uchar)(&f.Planes[plane].Pix[y*f.Planes[plane].Stride]) }
	for y := 0; y < f.Height; y += 2 {
		var below *C.uchar
		if y+1 < f.Height {
			below = row(0, y+1)
		}
		C.saccade_remix(row(0, y), below, row(1, y/2), row(2, y/2), C.int(f.Width), &weights[0])
	}
}
