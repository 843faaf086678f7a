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
	floats, _ := column.DataPtrFloat32() // fails only for another type
	corners := unsafe.Slice((*Point)(unsafe.Pointer(unsafe.SliceData(floats))), len(floats)/2)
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

// Correlate resizes a picture and a template, and returns their normalised
// correlation for each place of the template's top left corner, row by row. It
// returns none unless both have 8 bits and the same channels, and the template fits.
func Correlate(picture Pixels, pictureSize image.Point, template Pixels, templateSize image.Point) (scores []float32, places image.Point) {
	places = pictureSize.Sub(templateSize).Add(image.Pt(1, 1))
	if !picture.plain() || !template.plain() || picture.Channels != template.Channels || min(places.X, places.Y, templateSize.X, templateSize.Y) < 1 {
		return nil, image.Point{}
	}
	whole, part, result, noMask := picture.resized(pictureSize), template.resized(templateSize), gocv.NewMat(), gocv.NewMat()
	defer whole.Close()
	defer part.Close()
	defer result.Close()
	defer noMask.Close()
	check(gocv.MatchTemplate(whole, part, &result, gocv.TmCcoeffNormed, noMask))
	scores, _ = result.DataPtrFloat32() // fails only for another type
	return slices.Clone(scores), places
}

// plain reports whether p is a whole picture in 8-bit grey or BGR.
func (p Pixels) plain() bool {
	return (p.Channels == 1 || p.Channels == 3) && p.Width > 0 && p.Height > 0 && len(p.Pix) == p.Width*p.Height*p.Channels
}

func (p Pixels) resized(size image.Point) gocv.Mat {
	in, out := p.mat(), gocv.NewMat()
	defer in.Close()
	check(resize(size, gocv.InterpolationArea)(in, &out))
	return out
}

// Features are a picture's ORB keypoints.
type Features struct {
	Points      []Point
	descriptors *image.Gray // a row for each
}

// FindFeatures returns up to count keypoints, over sizes from 1 to 3.6 times the finest.
func FindFeatures(picture *image.Gray, count int) (f Features) {
	const (
		step, levels, patch = 1.2, 8, 31 // OpenCV's defaults
		// Its default margin of 31 pixels would leave nothing of a narrow crop, and its
		// default contrast of 20 little of a smooth one.
		margin, contrast = 4, 10
	)
	if min(picture.Rect.Dx(), picture.Rect.Dy()) <= 2*margin || count < 1 {
		return f
	}
	orb, in, noMask := gocv.NewORBWithParams(count, step, levels, margin, 0, 2, gocv.ORBScoreTypeHarris, patch, contrast), greyPixels(picture).mat(), gocv.NewMat()
	defer orb.Close()
	defer in.Close()
	defer noMask.Close()
	keypoints, descriptors := orb.DetectAndCompute(in, noMask)
	defer descriptors.Close()
	for _, k := range keypoints {
		f.Points = append(f.Points, Point{float32(k.X), float32(k.Y)})
	}
	if len(keypoints) > 0 {
		f.descriptors = &image.Gray{Pix: descriptors.ToBytes(), Stride: descriptors.Cols(), Rect: image.Rect(0, 0, descriptors.Cols(), descriptors.Rows())}
	}
	return f
}

// Pair is a point of a template, and where it is taken to be in a picture.
type Pair struct{ From, To Point }

// PairUp gives each of a picture's keypoints the template's most similar one, if
// that is nearer than ratio times the next. This way round, the several copies of
// a template in a picture do not fail each other's ratio test.
func PairUp(template, picture Features, ratio float64) (pairs []Pair) {
	if len(template.Points) < 2 || len(picture.Points) == 0 {
		return nil
	}
	matcher, query, train := gocv.NewBFMatcherWithParams(gocv.NormHamming, false), greyPixels(picture.descriptors).mat(), greyPixels(template.descriptors).mat()
	defer matcher.Close()
	defer query.Close()
	defer train.Close()
	for _, m := range matcher.KnnMatch(query, train, 2) {
		if m[0].Distance < ratio*m[1].Distance {
			pairs = append(pairs, Pair{template.Points[m[0].TrainIdx], picture.Points[m[0].QueryIdx]})
		}
	}
	return pairs
}

// FitSimilarity returns, by RANSAC, the turn, zoom and shift that most pairs obey.
// As complex numbers, To = From·turn + shift.
func FitSimilarity(pairs []Pair) (turn, shift complex128, ok bool) {
	if len(pairs) < 3 {
		return 0, 0, false
	}
	var ends [2][]gocv.Point2f
	for _, p := range pairs {
		ends[0], ends[1] = append(ends[0], gocv.Point2f(p.From)), append(ends[1], gocv.Point2f(p.To))
	}
	from, to := gocv.NewPoint2fVectorFromPoints(ends[0]), gocv.NewPoint2fVectorFromPoints(ends[1])
	defer from.Close()
	defer to.Close()
	m := gocv.EstimateAffinePartial2D(from, to)
	defer m.Close()
	if m.Empty() {
		return 0, 0, false
	}
	return complex(m.GetDoubleAt(0, 0), m.GetDoubleAt(1, 0)), complex(m.GetDoubleAt(0, 2), m.GetDoubleAt(1, 2)), true
}
