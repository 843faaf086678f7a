package scene

import (
	"bytes"
	"image"
	"math"
)

// warp is a projective map of the plane, row by row.
type warp [9]float64

func move(x, y float64) warp { return warp{1, 0, x, 0, 1, y, 0, 0, 1} }

func stretch(x, y, slant float64) warp { return warp{x, -slant * y, 0, 0, y, 0, 0, 0, 1} }

func keystone(x, y float64) warp { return warp{1, 0, 0, 0, 1, 0, x, y, 1} }

func turn(radians float64) warp {
	sin, cos := math.Sincos(radians)
	return warp{cos, -sin, 0, sin, cos, 0, 0, 0, 1}
}

func (w warp) then(next warp) (both warp) {
	for i := range both {
		row, col := i/3*3, i%3
		both[i] = next[row]*w[col] + next[row+1]*w[3+col] + next[row+2]*w[6+col]
	}
	return both
}

// inverse is the adjugate, since a warp's overall factor does not matter.
func (w warp) inverse() warp {
	return warp{
		w[4]*w[8] - w[5]*w[7], w[2]*w[7] - w[1]*w[8], w[1]*w[5] - w[2]*w[4],
		w[5]*w[6] - w[3]*w[8], w[0]*w[8] - w[2]*w[6], w[2]*w[3] - w[0]*w[5],
		w[3]*w[7] - w[4]*w[6], w[1]*w[6] - w[0]*w[7], w[0]*w[4] - w[1]*w[3],
	}
}

func (w *warp) apply(x, y float64) (float64, float64) {
	z := 1 / (w[6]*x + w[7]*y + w[8])
	return (w[0]*x + w[1]*y + w[2]) * z, (w[3]*x + w[4]*y + w[5]) * z
}

// bounds returns the pixels that an area may touch once warped.
func (w *warp) bounds(area image.Rectangle) (all image.Rectangle) {
	for _, corner := range []image.Point{area.Min, area.Max, {area.Min.X, area.Max.Y}, {area.Max.X, area.Min.Y}} {
		x, y := w.apply(float64(corner.X), float64(corner.Y))
		all = all.Union(image.Rect(int(x)-1, int(y)-1, int(x)+2, int(y)+2))
	}
	return all
}

func filled(size image.Point, level uint8) *image.Gray {
	size = image.Pt(max(size.X, 2), max(size.Y, 2))
	return &image.Gray{Pix: bytes.Repeat([]byte{level}, size.X*size.Y), Stride: size.X, Rect: image.Rectangle{Max: size}}
}

// opaque, in place of an ink's level, draws a picture as it is.
const opaque = -1

// draw puts src into dst through a warp: as it is, or as a stencil for ink of
// some grey level.
func draw(dst, src *image.Gray, w warp, ink int) {
	area, back := w.bounds(src.Rect).Intersect(dst.Rect), w.inverse()
	// A picture that shrinks is sampled several times a pixel.
	x0, y0 := back.apply(float64(area.Min.X), float64(area.Min.Y))
	x1, y1 := back.apply(float64(area.Min.X), float64(area.Min.Y+1))
	taps := min(int(math.Hypot(x1-x0, y1-y0)/1.5)+1, 6)
	step, share := 1/float64(taps), 1/float32(taps*taps)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := dst.Pix[y*dst.Stride:]
		for x := area.Min.X; x < area.Max.X; x++ {
			var sum, cover float32
			for j := range taps {
				for i := range taps {
					u, v := back.apply(float64(x)+(float64(i)+0.5)*step, float64(y)+(float64(j)+0.5)*step)
					level, inside := sample(src, float32(u), float32(v))
					sum, cover = sum+level*inside, cover+inside
				}
			}
			if under := float32(row[x]); ink == opaque {
				row[x] = uint8(under + (sum-under*cover)*share + 0.5)
			} else {
				row[x] = uint8(under + (float32(ink)-under)*sum*share*(1.0/255) + 0.5)
			}
		}
	}
}

// sample interpolates a picture, and says how far the place is inside it.
func sample(src *image.Gray, x, y float32) (level, inside float32) {
	w, h := float32(src.Rect.Max.X), float32(src.Rect.Max.Y)
	if inside = 1; !(x > 0.5 && y > 0.5 && x < w-0.51 && y < h-0.51) {
		if !(x > -0.5 && y > -0.5 && x < w+0.5 && y < h+0.5) {
			return 0, 0
		}
		inside = min(x+0.5, y+0.5, w+0.5-x, h+0.5-y, 1)
		x, y = min(max(x, 0.5), w-0.51), min(max(y, 0.5), h-0.51)
	}
	col, row := int(x-0.5), int(y-0.5)
	right, down, at := x-0.5-float32(col), y-0.5-float32(row), row*src.Stride+col
	upper, lower := (*[2]byte)(src.Pix[at:]), (*[2]byte)(src.Pix[at+src.Stride:])
	top := float32(upper[0]) + right*float32(int(upper[1])-int(upper[0]))
	bottom := float32(lower[0]) + right*float32(int(lower[1])-int(lower[0]))
	return top + down*(bottom-top), inside
}

// fillBox inks a box whose edges may lie between pixels.
func fillBox(dst *image.Gray, left, top, right, bottom float64, ink int) {
	area := image.Rect(int(left), int(top), int(right)+1, int(bottom)+1).Intersect(dst.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		tall := max(min(bottom, float64(y+1))-max(top, float64(y)), 0)
		for x := area.Min.X; x < area.Max.X; x++ {
			p := &dst.Pix[y*dst.Stride+x]
			*p = uint8(float64(*p) + float64(ink-int(*p))*tall*max(min(right, float64(x+1))-max(left, float64(x)), 0) + 0.5)
		}
	}
}

func clampLevel(v float32) uint8 { return uint8(min(max(int(v+0.5), 0), 255)) }
