package opencv

import (
	"image"
	"slices"

	"gocv.io/x/gocv"
)

// Pixels is a decoded picture, its rows packed without padding.
type Pixels struct {
	Pix           []byte
	Width, Height int
	Channels      int  // grey, grey and alpha, BGR, or BGR and alpha
	Wide          bool // samples have 16 bits in the machine's byte order, not 8
}

func greyPixels(picture *image.Gray) Pixels {
	return Pixels{Pix: picture.Pix, Width: picture.Rect.Dx(), Height: picture.Rect.Dy(), Channels: 1}
}

func rgbaPixels(picture *image.RGBA) Pixels {
	return Pixels{Pix: picture.Pix, Width: picture.Rect.Dx(), Height: picture.Rect.Dy(), Channels: 4}
}

// check is for the errors that only a mistake in the program can cause.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// mat wraps 8-bit pixels without a copy.
func (p Pixels) mat() gocv.Mat {
	if len(p.Pix) == 0 || len(p.Pix) != p.Width*p.Height*p.Channels {
		panic("opencv: the picture is empty or its rows are not packed")
	}
	mat, err := gocv.NewMatFromBytes(p.Height, p.Width, gocv.MatTypeCV8U+gocv.MatType(p.Channels-1)*gocv.MatChannels2, p.Pix)
	check(err)
	return mat
}

func (p Pixels) filter(op func(src gocv.Mat, dst *gocv.Mat) error) Pixels {
	in, out := p.mat(), gocv.NewMat()
	defer in.Close()
	defer out.Close()
	check(op(in, &out))
	return copyOut(&out)
}

func depth(mat *gocv.Mat) gocv.MatType { return mat.Type() & 7 }

func copyOut(mat *gocv.Mat) Pixels {
	return Pixels{
		Pix:      mat.ToBytes(),
		Width:    mat.Cols(),
		Height:   mat.Rows(),
		Channels: mat.Channels(),
		Wide:     depth(mat) == gocv.MatTypeCV16U,
	}
}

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
