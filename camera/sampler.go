package camera

import (
	"encoding/binary"
	"math"
)

// unitWeight is the sum of the weights along one axis. A byte times this fits 16
// bits, so one 64-bit multiplication weighs four pixels.
const unitWeight = 256

// raster is one stored plane and the way to read it.
type raster struct {
	Plane
	width, height int
	bgr           bool
	orientation   Orientation
}

// tap is one row or column of the picture and its share in a window pixel.
type tap struct{ at, weight int32 }

// axis holds, for the window pixels first..first+count-1 that lie inside the
// picture, perPixel taps each.
type axis struct {
	first, count, perPixel int
	taps                   []tap
}

// sampler is a separable box filter: rows first, then columns.
type sampler struct {
	cols, rows axis
	line       []uint16 // the weighted sum of one window row's picture rows

	across, down scatter
	sums         []uint64
}

func (r raster) depth() int {
	if r.bgr {
		return 3
	}
	return 1
}

// read fills planes with the window of src at g, in stored coordinates.
func (s *sampler) read(planes [][]byte, size, taps int, src raster, g Gaze) {
	for _, p := range planes {
		p[0] = midGrey
		for n := 1; n < len(p); n *= 2 {
			copy(p[n:], p[:n])
		}
	}
	if !(g.Scale > 0) {
		return
	}
	left, top := g.X-float64(size)/2*g.Scale, g.Y-float64(size)/2*g.Scale
	whole := func(v float64) bool { return v == math.Floor(v) && math.Abs(v) < math.MaxInt32/2 }
	if g.Scale == 1 && whole(left) && whole(top) && !src.bgr && src.orientation == Upright {
		copyWindow(planes[0], size, src, int(left), int(top))
		return
	}
	if taps > 0 && g.Scale > max(float64(taps)/2, 1) {
		s.readSparse(planes, size, taps, src, left, top, g.Scale)
		return
	}
	s.cols.layOut(size, left, g.Scale, src.width)
	s.rows.layOut(size, top, g.Scale, src.height)
	if s.cols.count == 0 {
		return
	}
	depth := src.depth()
	from, to := s.cols.taps[0].at, s.cols.taps[len(s.cols.taps)-1].at+1
	for i := range s.cols.taps {
		s.cols.taps[i].at = (s.cols.taps[i].at - from) * int32(depth)
	}
	origin, colStep, rowStep := src.orientation.steps(size, size)
	for i := range s.rows.count {
		s.sumRows(src.Plane, s.rows.taps[i*s.rows.perPixel:][:s.rows.perPixel], int(from)*depth, int(to)*depth)
		at := origin + (s.rows.first+i)*rowStep + s.cols.first*colStep
		if src.bgr {
			s.sumColumnsBGR(planes, at, colStep)
		} else {
			s.sumColumns(planes[0], at, colStep)
		}
	}
}

func copyWindow(dst []byte, size int, src raster, left, top int) {
	from, to := max(left, 0), min(left+size, src.width)
	for y := max(top, 0); y < min(top+size, src.height) && from < to; y++ {
		copy(dst[(y-top)*size+from-left:], src.Pix[y*src.Stride+from:y*src.Stride+to])
	}
}

// steps returns where a stored picture's first pixel lands in the upright one,
// and how far one stored column and one stored row move it.
func (o Orientation) steps(width, height int) (origin, col, row int) {
	col, row = 1, width
	if o&Transpose != 0 {
		col, row = height, 1
	}
	if o&MirrorX != 0 {
		origin, col = origin+(width-1)*col, -col
	}
	if o&MirrorY != 0 {
		origin, row = origin+(height-1)*row, -row
	}
	return origin, col, row
}

// layOut finds the taps of size window pixels that begin at start and lie scale
// apart, along a picture side of the given length.
func (a *axis) layOut(size int, start, scale float64, length int) {
	// A box one pixel wide is linear interpolation.
	width := min(max(scale, 1), unitWeight)
	a.count, a.perPixel, a.taps = 0, int(math.Ceil(width))+1, a.taps[:0]
	for i := range size {
		centre := start + (float64(i)+0.5)*scale
		if !(centre >= 0 && centre < float64(length)) {
			continue
		}
		if a.count == 0 {
			a.first = i
		}
		a.count++
		lo, given := centre-width/2, int32(0)
		for k := range a.perPixel {
			at := math.Floor(lo) + float64(k)
			upTo := int32(min((at+1-lo)/width, 1)*unitWeight + 0.5)
			a.taps = append(a.taps, tap{int32(min(max(at, 0), float64(length-1))), upTo - given})
			given = upTo
		}
	}
}

// sumRows sets line to the weighted sum of bytes from..to of the given rows.
func (s *sampler) sumRows(p Plane, rows []tap, from, to int) {
	n := to - from
	if cap(s.line) < n {
		s.line = make([]uint16, n+n/4)
	}
	line := s.line[:n]
	const evenBytes = 0x00ff00ff00ff00ff
	x := 0
	for ; x+8 <= n; x += 8 {
		var even, odd uint64
		for _, r := range rows {
			v := binary.LittleEndian.Uint64(p.Pix[int(r.at)*p.Stride+from+x:])
			even += (v & evenBytes) * uint64(r.weight)
			odd += (v >> 8 & evenBytes) * uint64(r.weight)
		}
		out := (*[8]uint16)(line[x:])
		out[0], out[2], out[4], out[6] = uint16(even), uint16(even>>16), uint16(even>>32), uint16(even>>48)
		out[1], out[3], out[5], out[7] = uint16(odd), uint16(odd>>16), uint16(odd>>32), uint16(odd>>48)
	}
	for ; x < n; x++ {
		line[x] = 0
		for _, r := range rows {
			line[x] += uint16(p.Pix[int(r.at)*p.Stride+from+x]) * uint16(r.weight)
		}
	}
	s.line = line
}

const roundHalf = unitWeight * unitWeight / 2

func (s *sampler) sumColumns(dst []byte, at, step int) {
	for taps := s.cols.taps; len(taps) > 0; taps, at = taps[s.cols.perPixel:], at+step {
		sum := int32(roundHalf)
		for _, t := range taps[:s.cols.perPixel] {
			sum += int32(s.line[t.at]) * t.weight
		}
		dst[at] = uint8(sum >> 16)
	}
}

func (s *sampler) sumColumnsBGR(planes [][]byte, at, step int) {
	for taps := s.cols.taps; len(taps) > 0; taps, at = taps[s.cols.perPixel:], at+step {
		b, g, r := int32(roundHalf), int32(roundHalf), int32(roundHalf)
		for _, t := range taps[:s.cols.perPixel] {
			p := (*[3]uint16)(s.line[t.at:])
			b += int32(p[0]) * t.weight
			g += int32(p[1]) * t.weight
			r += int32(p[2]) * t.weight
		}
		storeBGR(planes, at, uint8(b>>16), uint8(g>>16), uint8(r>>16))
	}
}
