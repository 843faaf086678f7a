// Package opencv is the project's only door to gocv. Everything it returns is
// Go-owned.
//
// guard.cpp has what gocv cannot do, such as to keep the decoders from printing
// and to hear from libjpeg that a picture is damaged.
package opencv

// #cgo pkg-config: opencv4
// #cgo CXXFLAGS: -std=c++11
// #include "guard.h"
// #include "count.h"
import "C"

import (
	"errors"
	"image"
	"math"
	"runtime"
	"slices"
	"unsafe"

	"gocv.io/x/gocv"
)

func init() { C.saccade_configure() }

// Quietly calls another C library, and drops what that prints to stderr, whose stream guard.cpp has taken over.
func Quietly(call func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.saccade_hush(true)
	defer C.saccade_hush(false)
	call()
}

// ErrSampleType is Decode's error for a picture that is sound, but of no use.
var ErrSampleType = errors.New("opencv: the samples are not unsigned integers of up to 16 bits")

// Decode decodes the bytes of a picture file, ignoring EXIF orientation. With grey it gives
// the brightness alone and no alpha, which of a JPEG is a third of the work. The caller
// bounds the picture's size. It is safe from many goroutines.
func Decode(file []byte, grey bool) (Pixels, error) {
	mat := gocv.NewMat()
	defer mat.Close()
	if len(file) == 0 || len(file) > math.MaxInt32 ||
		!C.saccade_decode(unsafe.Pointer(&file[0]), C.int(len(file)), C.bool(grey), unsafe.Pointer(mat.Ptr())) {
		return Pixels{}, errors.New("opencv: the picture cannot be decoded")
	}
	if d := depth(&mat); d != gocv.MatTypeCV8U && d != gocv.MatTypeCV16U {
		return Pixels{}, ErrSampleType
	}
	return copyOut(&mat), nil
}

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

// Mats returns how many Mats hold pixels that were allocated since the first call, those
// inside OpenCV included. That call must not run beside any other of this package.
func Mats() int { return int(C.saccade_count_mats()) }
