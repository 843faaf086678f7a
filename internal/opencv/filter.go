package opencv

import (
	"image"
	"runtime"

	"gocv.io/x/gocv"
)

// matOf wraps a picture whose rows are packed, and which must outlive the Mat. An
// empty one would end the process.
func matOf(src *image.Gray) gocv.Mat {
	mat, err := gocv.NewMatFromBytes(src.Rect.Dy(), src.Rect.Dx(), gocv.MatTypeCV8U, src.Pix)
	if err != nil || src.Rect.Empty() || len(src.Pix) != src.Rect.Dx()*src.Rect.Dy() {
		panic("opencv: the picture is empty or its rows are not packed")
	}
	return mat
}

func filter(src *image.Gray, op func(src gocv.Mat, dst *gocv.Mat)) *image.Gray {
	in, out := matOf(src), gocv.NewMat()
	defer in.Close()
	defer out.Close()
	op(in, &out)
	runtime.KeepAlive(src)
	return &image.Gray{Pix: out.ToBytes(), Stride: out.Cols(), Rect: image.Rect(0, 0, out.Cols(), out.Rows())}
}

// Blur returns a picture blurred by a Gaussian with the given deviations, in pixels.
func Blur(src *image.Gray, across, down float64) *image.Gray {
	const least = 0.01 // to OpenCV, 0 means "derive it"
	return filter(src, func(in gocv.Mat, out *gocv.Mat) {
		gocv.GaussianBlur(in, out, image.Point{}, max(across, least), max(down, least), gocv.BorderReplicate)
	})
}

// Resize returns a picture at another size: averaged if smaller, interpolated if larger.
func Resize(src *image.Gray, size image.Point) *image.Gray {
	if size.X > src.Rect.Dx() {
		return resize(src, size, gocv.InterpolationLinear)
	}
	return Average(src, size)
}

// Average is Resize for a picture whose pixels are squares: each new one is the mean of those under it.
func Average(src *image.Gray, size image.Point) *image.Gray {
	return resize(src, size, gocv.InterpolationArea)
}

func resize(src *image.Gray, size image.Point, method gocv.InterpolationFlags) *image.Gray {
	return filter(src, func(in gocv.Mat, out *gocv.Mat) {
		gocv.Resize(in, out, image.Pt(max(size.X, 1), max(size.Y, 1)), 0, 0, method)
	})
}

// Recompress returns a picture as it would be after saving it as a JPEG.
func Recompress(src *image.Gray, quality int) *image.Gray {
	return filter(src, func(in gocv.Mat, out *gocv.Mat) {
		file, _ := gocv.IMEncodeWithParams(gocv.JPEGFileExt, in, []int{gocv.IMWriteJpegQuality, quality}) // never fails
		defer file.Close()
		decoded, _ := gocv.IMDecode(file.GetBytes(), gocv.IMReadGrayScale)
		defer decoded.Close()
		decoded.CopyTo(out)
	})
}
