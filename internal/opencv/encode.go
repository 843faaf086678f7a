package opencv

// #include <stdlib.h>
// #include "guard.h"
import "C"

import (
	"errors"
	"image"
	"unsafe"
)

// ErrNotWritten is all that OpenCV tells of a file that it cannot write.
var ErrNotWritten = errors.New("the file cannot be written")

func pixelsOf(picture *image.RGBA) C.saccade_rgba {
	size := picture.Rect.Size()
	return C.saccade_rgba{pixels: unsafe.Pointer(&picture.Pix[0]), width: C.int(size.X), height: C.int(size.Y), stride: C.int(picture.Stride)}
}

// WritePicture writes a picture in the format that the path's extension names.
func WritePicture(path string, picture *image.RGBA) error {
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	if !C.saccade_write_picture(cPath, pixelsOf(picture)) {
		return ErrNotWritten
	}
	return nil
}

// VideoWriter writes an H.264 video. It belongs to one goroutine.
type VideoWriter struct{ writer unsafe.Pointer }

// CreateVideo starts an MP4 file for frames of one size.
func CreateVideo(path string, size image.Point, frameRate float64) (*VideoWriter, error) {
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	w := &VideoWriter{}
	if !C.saccade_create_video(&w.writer, cPath, C.int(size.X), C.int(size.Y), C.double(frameRate)) {
		return nil, errors.Join(ErrNotWritten, w.Close())
	}
	return w, nil
}

// Write adds a frame.
func (w *VideoWriter) Write(picture *image.RGBA) error {
	if !C.saccade_write_frame(w.writer, pixelsOf(picture)) {
		return ErrNotWritten
	}
	return nil
}

// Close finishes the file. It must be called once.
func (w *VideoWriter) Close() error {
	if !C.saccade_finish_video(w.writer) {
		return ErrNotWritten
	}
	return nil
}
