package sim

import (
	"image"
	"math"
)

// The loops over pixels share nothing, and are kept from the race detector, which would make them ten times slower.

// paintWorld casts a ray from each corner of a coarse grid, and interpolates between them.
//
//go:norace
func (l *lens) paintWorld(head Direction) {
	const cell, one = 16, 1 << 16
	width, height, turn := l.spec.Width, l.spec.Height, l.world.Rect.Dx()
	view := l.mounted(Direction{Tilt: head.Tilt}) // pan is added afterwards, so that no cell spans the seam
	corners := func(y int) (row [][2]int) {
		for x := 0; x < width+cell; x += cell {
			d := l.rayAt(view, float64(x)+0.5, float64(y)+0.5).direction()
			u, v := (d.Pan+head.Pan+540)/360*float64(turn)-0.5, clamp((90-d.Tilt)/360*float64(turn)-0.5, 0, float64(turn/2)-1.01)
			row = append(row, [2]int{int(u * one), int(v * one)})
		}
		return row
	}
	var above, below [][2]int = nil, corners(0)
	for y := range height {
		down := y % cell
		if down == 0 {
			above, below = below, corners(y+cell)
		}
		at := func(i, k int) int { return above[i][k] + (below[i][k]-above[i][k])*down/cell }
		for x := 0; x < width; x += cell {
			u, v, out := at(x/cell, 0), at(x/cell, 1), l.clean[y*width+x:y*width+min(x+cell, width)]
			du, dv := (at(x/cell+1, 0)-u)/cell, (at(x/cell+1, 1)-v)/cell
			for i := range out {
				row, left, right := (v>>16)*turn, (u>>16)&(turn-1), (u>>16+1)&(turn-1)
				out[i] = blend(l.world.Pix, row+left, row+right, turn, u>>8&255, v>>8&255)
				u, v = u+du, v+dv
			}
		}
	}
}

// blend interpolates between two pixels and those below them, by shares of 256.
//
//go:norace
func blend(pix []byte, left, right, stride, across, down int) uint8 {
	top, bottom := int(pix[left])<<8+(int(pix[right])-int(pix[left]))*across, int(pix[left+stride])<<8+(int(pix[right+stride])-int(pix[left+stride]))*across
	return uint8((top<<8 + (bottom-top)*down + 1<<15) >> 16)
}

// streak returns how far a direction moves across the picture during an exposure.
func (l *lens) streak(s shutter, where func(share float64) Direction) (dx, dy float64) {
	x0, y0, _ := l.pixel(l.mounted(s.pose(s.at(0))), facing(where(0)).ahead)
	x1, y1, _ := l.pixel(l.mounted(s.pose(s.at(1))), facing(where(1)).ahead)
	return x1 - x0, y1 - y0
}

// smear blurs the whole picture as its middle is blurred. Each pass averages two
// copies, half as far apart as those of the last.
//
//go:norace
func (l *lens) smear(s shutter) {
	width, height := l.spec.Width, l.spec.Height
	dx, dy := l.streak(s, func(float64) Direction { return s.pose(s.middle) })
	for dx, dy = dx/4, dy/4; math.Hypot(dx, dy) > 0.7; dx, dy = dx/2, dy/2 {
		across, down := int(math.Round(dx)), int(math.Round(dy))
		for y := range height {
			a, b := l.clean[min(max(y-down, 0), height-1)*width:][:width], l.clean[min(max(y+down, 0), height-1)*width:][:width]
			for x, out := 0, l.spare[y*width:][:width]; x < len(out); x++ {
				out[x] = uint8((int(a[min(max(x-across, 0), width-1)]) + int(b[min(max(x+across, 0), width-1)]) + x&1) / 2)
			}
		}
		l.clean, l.spare = l.spare, l.clean
	}
}

// paintTarget averages a target over moments of the exposure, so that it is sharp
// when the head keeps up with it.
//
//go:norace
func (l *lens) paintTarget(t Target, s shutter) {
	where := func(share float64) Direction { d, _ := t.Path(s.at(share)); return d }
	size := t.Picture.Rect.Size()
	perUnit, moments := float64(size.Y)/t.span(), int(clamp(math.Hypot(l.streak(s, where))/2+1, 1, 8))
	views, faces, box := make([]axes, moments), make([]axes, moments), image.Rectangle{}
	for i := range moments {
		share := (float64(i) + 0.5) / float64(moments)
		views[i], faces[i] = l.mounted(s.pose(s.at(share))), facing(where(share))
		box = box.Union(l.outline(views[i], faces[i], float64(size.X)/2/perUnit, float64(size.Y)/2/perUnit))
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		out := l.clean[y*l.spec.Width:][box.Min.X:box.Max.X]
		sums := make([]int, len(out))
		for i := range moments {
			ray := l.rayAt(views[i], float64(box.Min.X)+0.5, float64(y)+0.5)
			for x, behind := range out {
				u, v, inFront := faces[i].project(mix(1, ray, float64(x)/l.focal, views[i].right))
				if u, v = u*perUnit+float64(size.X-1)/2, v*perUnit+float64(size.Y-1)/2; inFront && u >= 0 && v >= 0 && u < float64(size.X-1) && v < float64(size.Y-1) {
					at, across, down := int(v)*t.Picture.Stride+int(u), int(u*256)&255, int(v*256)&255
					front := blend(t.Picture.Pix, at, at+1, t.Picture.Stride, across, down)
					if t.Alpha != nil {
						through := 255 - int(blend(t.Alpha.Pix, at, at+1, t.Alpha.Stride, across, down))
						front = uint8(min(max(int(front)+(int(behind)-l.plane.black())*through/255, 0), 255))
					}
					behind = front
				}
				sums[x] += int(behind)
			}
		}
		for x, sum := range sums {
			out[x] = uint8(sum / moments)
		}
	}
}

// outline returns the part of the picture that a flat rectangle can cover.
func (l *lens) outline(view, face axes, halfWidth, halfHeight float64) (box image.Rectangle) {
	whole, behind := image.Rect(0, 0, l.spec.Width, l.spec.Height), 0
	for corner := range 4 {
		x, y, inFront := l.pixel(view, face.ray(halfWidth*float64(corner%2*2-1), halfHeight*float64(corner/2*2-1)))
		if !inFront {
			behind++
			continue
		}
		box = box.Union(image.Rect(int(x)-1, int(y)-1, int(x)+2, int(y)+2))
	}
	if behind > 0 && behind < 4 && view.ahead.dot(face.ahead) > 0 {
		return whole
	}
	return box.Intersect(whole)
}
