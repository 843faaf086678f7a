package opencv

// #include <stdlib.h>
// #include "guard.h"
import "C"

import (
	"errors"
	"image"
	"os"
	"path/filepath"
	"unsafe"

	"gocv.io/x/gocv"

	"example.org/saccade/camera"
)

// WritePicture writes a picture with packed rows, in the format that the path's extension names.
func WritePicture(path string, picture *image.RGBA) error {
	rgba, bgr := rgbaPixels(picture).mat(), gocv.NewMat()
	defer rgba.Close()
	defer bgr.Close()
	check(gocv.CvtColor(rgba, &bgr, gocv.ColorRGBAToBGR))
	file, err := gocv.IMEncode(gocv.FileExt(filepath.Ext(path)), bgr)
	if err != nil {
		return err
	}
	defer file.Close()
	return os.WriteFile(path, file.GetBytes(), 0o666)
}

// JPEG encodes pictures for viewing. It is safe from many goroutines.
type JPEG struct {
	Longest int // a picture with a longer side is shrunk to this
	Quality int // from 1 to 100
}

// Frame encodes a frame, upright. It reads the planes as they are, with no copy in Go.
func (j JPEG) Frame(f *camera.Frame) ([]byte, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	size := image.Pt(f.Width, f.Height)
	planes := [3]C.saccade_plane{planeOf(f.Planes[0], size, 1)}
	switch f.Format {
	case camera.Grey:
	case camera.BGR:
		planes[0].channels = 3
	case camera.YUV420:
		half := size.Add(image.Pt(1, 1)).Div(2)
		planes[1], planes[2] = planeOf(f.Planes[1], half, 1), planeOf(f.Planes[2], half, 1)
	}
	return j.encode(planes, f.Orientation)
}

// Picture encodes a picture that is not empty.
func (j JPEG) Picture(p *image.RGBA) ([]byte, error) {
	return j.encode([3]C.saccade_plane{planeOf(camera.Plane{Pix: p.Pix, Stride: p.Stride}, p.Rect.Size(), 4)}, camera.Upright)
}

func planeOf(p camera.Plane, size image.Point, channels C.int) C.saccade_plane {
	return C.saccade_plane{pixels: unsafe.Pointer(&p.Pix[0]), width: C.int(size.X), height: C.int(size.Y), stride: C.int(p.Stride), channels: channels}
}

func (j JPEG) encode(planes [3]C.saccade_plane, o camera.Orientation) ([]byte, error) {
	opts := C.saccade_jpeg_opts{
		longest: C.int(j.Longest), quality: C.int(j.Quality),
		mirror_x: o&camera.MirrorX != 0, mirror_y: o&camera.MirrorY != 0, transpose: o&camera.Transpose != 0,
	}
	var file unsafe.Pointer
	var size C.int
	if !C.saccade_encode_jpeg(planes[0], planes[1], planes[2], opts, &file, &size) {
		return nil, errors.New("opencv: the picture cannot be encoded")
	}
	defer C.free(file)
	return C.GoBytes(file, size), nil
}
