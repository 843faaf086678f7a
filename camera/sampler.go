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

// MaxTaps is the most that a Window takes. It keeps a pixel's sum within 16 bits.
const MaxTaps = 16

// scatter is where a sparse read takes its samples along one axis: equally many
// for each window pixel that lies inside the picture.
type scatter struct{ at []int32 }

// inside returns the first of the window's pixels whose centre lies along a
// picture side, and their number.
func inside(size int, start, scale float64, length int) (first, count int) {
	from, to := math.Ceil(-start/scale-0.5), math.Ceil((float64(length)-start)/scale-0.5)
	if from, to = max(from, 0), min(to, float64(size)); !(from < to) {
		return 0, 0
	}
	return int(from), int(to - from)
}

func (s *scatter) layOut(first, count, taps int, start, scale float64, length, step int) {
	s.at = s.at[:0]
	spacing := scale / float64(taps)
	for i := first * taps; i < (first+count)*taps; i++ {
		s.at = append(s.at, int32(min(max(int(start+(float64(i)+0.5)*spacing), 0), length-1)*step))
	}
}

// readSparse makes each window pixel the mean of a few evenly spaced pixels under
// it, so that the cost does not grow with the scale. A window that reaches beyond
// the picture spends its budget on the rest.
func (s *sampler) readSparse(planes [][]byte, size, budget int, src raster, left, top, scale float64) {
	firstCol, cols := inside(size, left, scale, src.width)
	firstRow, rows := inside(size, top, scale, src.height)
	if cols == 0 || rows == 0 {
		return
	}
	taps := min(int(float64(budget*size)/math.Sqrt(float64(cols*rows))), 2*budget, int(math.Ceil(min(scale, MaxTaps))))
	s.across.layOut(firstCol, cols, taps, left, scale, src.width, src.depth())
	s.down.layOut(firstRow, rows, taps, top, scale, src.height, 1)
	if cap(s.sums) < cols {
		s.sums = make([]uint64, size)
	}
	sums, mean := s.sums[:cols], uint64(1<<16/(taps*taps))
	origin, colStep, rowStep := src.orientation.steps(size, size)
	for i := range rows {
		clear(sums)
		for _, y := range s.down.at[i*taps:][:taps] {
			if row := src.Pix[int(y)*src.Stride:]; src.bgr {
				addBGR(sums, row, s.across.at)
			} else {
				addGrey(sums, row, s.across.at)
			}
		}
		at := origin + (firstRow+i)*rowStep + firstCol*colStep
		for _, sum := range sums {
			if level := func(lane int) uint8 { return uint8((sum>>(16*lane)&0xffff*mean + 1<<15) >> 16) }; src.bgr {
				storeBGR(planes, at, level(0), level(2), level(1))
			} else {
				planes[0][at] = level(0)
			}
			at += colStep
		}
	}
}

func addGrey(sums []uint64, row []byte, at []int32) {
	taps := len(at) / len(sums)
	for tap := range taps {
		for i := range sums {
			sums[i] += uint64(row[at[i*taps+tap]])
		}
	}
}

// addBGR adds blue, red and green into the first three 16-bit lanes of each sum.
func addBGR(sums []uint64, row []byte, at []int32) {
	taps := len(at) / len(sums)
	for tap := range taps {
		for i := range sums {
			p := row[at[i*taps+tap]:]
			var v uint64
			if len(p) >= 4 {
				v = uint64(binary.LittleEndian.Uint32(p))
			} else { // the picture's last pixel
				v = uint64(p[0]) | uint64(p[1])<<8 | uint64(p[2])<<16
			}
			sums[i] += v&0xff00ff | v&0xff00<<24
		}
	}
}
