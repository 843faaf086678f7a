// Package opencv is the project's only door to gocv. Everything it returns is
// Go-owned.
//
// guard.cpp has what gocv cannot do, such as to keep the decoders from printing
// and to hear from libjpeg that a picture is damaged.
package opencv

// #cgo pkg-config: opencv4
// #cgo CXXFLAGS: -std=c++11
// #include "guard.h"
import "C"

import (
	"errors"
	"math"
	"runtime"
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

// The errors of Decode.
var (
	ErrUndecodable = errors.New("opencv: the picture cannot be decoded")
	ErrSampleType  = errors.New("opencv: the samples are not unsigned integers of up to 16 bits")
)

// Decode decodes the bytes of a picture file, ignoring EXIF orientation. The
// caller bounds the picture's size. It is safe from many goroutines.
func Decode(file []byte) (Pixels, error) { return decode(file, false) }

// DecodeGrey is Decode for the brightness alone, with no alpha. Of a JPEG, that is a third of the work.
func DecodeGrey(file []byte) (Pixels, error) { return decode(file, true) }

func decode(file []byte, grey bool) (Pixels, error) {
	mat := gocv.NewMat()
	defer mat.Close()
	if len(file) == 0 || len(file) > math.MaxInt32 ||
		!C.saccade_decode(unsafe.Pointer(&file[0]), C.int(len(file)), C.bool(grey), unsafe.Pointer(mat.Ptr())) {
		return Pixels{}, ErrUndecodable
	}
	if d := depth(&mat); d != gocv.MatTypeCV8U && d != gocv.MatTypeCV16U {
		return Pixels{}, ErrSampleType
	}
	return copyOut(&mat), nil
}
