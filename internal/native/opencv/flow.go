package opencv

// #include "guard.h"
import "C"

import (
	"image"
	"math"
	"slices"
	"unsafe"

	"gocv.io/x/gocv"
)

// Point is a place in a picture, whose first pixel has its centre at (0, 0).
type Point struct{ X, Y float32 }

// Match returns up to count corners of one picture, and where they are in another of
// the same size. They are sought within about 50 pixels of a guessed shift, and kept
// if they lead back to where they came from.
func Match(before, after *image.Gray, count int, guess Point) (from, to []Point) {
	const quality, apart, returns = 0.01, 10, 0.7
	a, b, column := greyPixels(before).mat(), greyPixels(after).mat(), gocv.NewMat()
	defer a.Close()
	defer b.Close()
	defer column.Close()
	if check(gocv.GoodFeaturesToTrack(a, &column, count, quality, apart)); column.Empty() || before.Rect != after.Rect {
		return nil, nil
	}
	corners := pointsOf(column)
	there, found := flow(a, b, corners, guess)
	back, _ := flow(b, a, there, Point{-guess.X, -guess.Y})
	for i, p := range corners {
		q, r := there[i], back[i]
		if found[i] == 1 && math.Hypot(float64(p.X-r.X), float64(p.Y-r.Y)) < returns && image.Pt(int(q.X), int(q.Y)).In(after.Rect.Inset(4)) {
			from, to = append(from, p), append(to, q)
		}
	}
	return from, to
}

// flow is Lucas and Kanade's, which gocv has only in a module that Debian's OpenCV cannot build.
func flow(a, b gocv.Mat, points []Point, guess Point) (moved []Point, found []byte) {
	moved, found = slices.Clone(points), make([]byte, len(points))
	for i, p := range points {
		moved[i] = Point{p.X + guess.X, p.Y + guess.Y}
	}
	if !C.saccade_flow(unsafe.Pointer(a.Ptr()), unsafe.Pointer(b.Ptr()), C.int(len(points)),
		unsafe.Pointer(&points[0]), unsafe.Pointer(&moved[0]), unsafe.Pointer(&found[0])) {
		clear(found)
	}
	return moved, found
}

// pointsOf returns a column of points, which lives as long as the Mat.
func pointsOf(mat gocv.Mat) []Point {
	floats, _ := mat.DataPtrFloat32() // fails only for another type
	return unsafe.Slice((*Point)(unsafe.Pointer(unsafe.SliceData(floats))), len(floats)/2)
}
