package opencv

// #include "remix.h"
import "C"

import (
	"math"

	"example.org/saccade/camera"
)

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
