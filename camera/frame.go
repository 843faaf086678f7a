// Package camera defines what a camera delivers and how it is read: frames,
// their sources, the gaze, and the sampler that reads a window at a gaze.
//
// Coordinates are pixels of the upright picture, x to the right and y down.
// Pixel (i, j) covers [i, i+1) x [j, j+1), so a 128x128 picture has its centre
// at (64, 64).
package camera

import (
	"errors"
	"fmt"
	"image"
	"time"
)

// Format says how a frame's planes hold its pixels.
type Format uint8

const (
	// Grey is one plane of one byte a pixel.
	Grey Format = iota
	// BGR is one plane of three bytes a pixel: blue, green, red.
	BGR
	// YUV420 is full-range BT.601: a luma plane and two chroma planes of half
	// the width and height, rounded up.
	YUV420
)

// Orientation says what must be done to the stored pixels to stand them
// upright: the mirrors first, then the transposition.
type Orientation uint8

// The three steps, which combine into all eight orientations.
const (
	MirrorX Orientation = 1 << iota
	MirrorY
	Transpose
)

// The rotations, clockwise.
const (
	Upright   Orientation = 0
	Rotate90              = MirrorY | Transpose
	Rotate180             = MirrorX | MirrorY
	Rotate270             = MirrorX | Transpose
)

// Mounted returns the orientation that turns a picture clockwise by a multiple of
// 90 degrees, and then perhaps swaps left and right.
func Mounted(degrees int, mirror bool) Orientation {
	o := [4]Orientation{Upright, Rotate90, Rotate180, Rotate270}[degrees/90&3]
	if mirror {
		return o.Then(MirrorX)
	}
	return o
}

// Then returns the orientation that does o and then next.
func (o Orientation) Then(next Orientation) Orientation {
	if mirrors := next & Rotate180; o&Transpose != 0 && (mirrors == MirrorX || mirrors == MirrorY) {
		next ^= Rotate180 // after a transposition the two mirrors trade places
	}
	return o ^ next
}

// Plane is rows of bytes, Stride apart.
type Plane struct {
	Pix    []byte
	Stride int
}

// Frame is one picture as its source delivered it. Nobody writes to its planes
// once it is handed out, so it may be kept and shared between goroutines. Only giving
// it back to a Recycler ends that.
type Frame struct {
	Format        Format
	Width, Height int // as stored; Size gives the upright ones
	Planes        [3]Plane
	Orientation   Orientation
	Seq           uint64    // index from 0; a gap means that frames were dropped
	Captured      time.Time // a live source must set it; zero for a frame that comes from a file
	// Time is the frame's place in its video or stream, by that one's own clock. It
	// stays zero where there is no such clock.
	Time time.Duration
	// PixelAspect is a pixel's width over its height, as an anamorphic video is to be
	// shown. Zero means square. Coordinates take no account of it.
	PixelAspect float64
}

// RowBytes returns the length of a row of the first plane, without any padding.
func (f *Frame) RowBytes() int {
	if f.Format == BGR {
		return 3 * f.Width
	}
	return f.Width
}

// Size returns the width and height of the upright picture.
func (f *Frame) Size() image.Point {
	if f.Orientation&Transpose != 0 {
		return image.Pt(f.Height, f.Width)
	}
	return image.Pt(f.Width, f.Height)
}

// Check reports whether the planes hold as many pixels as the frame claims.
func (f *Frame) Check() error {
	if f.Width < 1 || f.Height < 1 {
		return errors.New("camera: the frame is empty")
	}
	switch f.Format {
	case Grey, BGR:
		return f.Planes[0].check(f.RowBytes(), f.Height)
	case YUV420:
		w, h := (f.Width+1)/2, (f.Height+1)/2
		return errors.Join(f.Planes[0].check(f.Width, f.Height), f.Planes[1].check(w, h), f.Planes[2].check(w, h))
	}
	return fmt.Errorf("camera: unknown frame format %d", f.Format)
}

func (p Plane) check(rowBytes, rows int) error {
	if p.Stride < rowBytes || len(p.Pix) < (rows-1)*p.Stride+rowBytes {
		return fmt.Errorf("camera: a plane of %d bytes with stride %d cannot hold %d rows of %d bytes",
			len(p.Pix), p.Stride, rows, rowBytes)
	}
	return nil
}
