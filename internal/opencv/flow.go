package opencv

import (
	"image"
	"math"
	"runtime"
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
	a, b, corners := matOf(before), matOf(after), gocv.NewMat()
	defer a.Close()
	defer b.Close()
	defer corners.Close()
	defer runtime.KeepAlive([2]*image.Gray{before, after})
	if gocv.GoodFeaturesToTrack(a, &corners, count, quality, apart); corners.Empty() || before.Rect != after.Rect {
		return nil, nil
	}
	there, found := flow(a, b, corners, guess)
	defer there.Close()
	back, _ := flow(b, a, there, Point{-guess.X, -guess.Y})
	defer back.Close()
	for i, p := range pointsOf(corners) {
		q, r := pointsOf(there)[i], pointsOf(back)[i]
		if found[i] == 1 && math.Hypot(float64(p.X-r.X), float64(p.Y-r.Y)) < returns && image.Pt(int(q.X), int(q.Y)).In(after.Rect.Inset(4)) {
			from, to = append(from, p), append(to, q)
		}
	}
	return from, to
}

func flow(a, b, points gocv.Mat, guess Point) (moved gocv.Mat, found []byte) {
	const window, levels = 15, 3
	moved = points.Clone()
	for i, p := range pointsOf(moved) {
		pointsOf(moved)[i] = Point{p.X + guess.X, p.Y + guess.Y}
	}
	status, residuals := gocv.NewMat(), gocv.NewMat()
	defer status.Close()
	defer residuals.Close()
	gocv.CalcOpticalFlowPyrLKWithParams(a, b, points, moved, &status, &residuals, image.Pt(window, window), levels,
		gocv.NewTermCriteria(gocv.Count|gocv.EPS, 20, 0.02), gocv.OptflowUseInitialFlow, 1e-4)
	return moved, status.ToBytes()
}

// pointsOf returns a column of points, which lives as long as the Mat.
func pointsOf(mat gocv.Mat) []Point {
	floats, _ := mat.DataPtrFloat32() // fails only for another type
	return unsafe.Slice((*Point)(unsafe.Pointer(unsafe.SliceData(floats))), len(floats)/2)
}
