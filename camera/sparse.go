package camera

import (
	"encoding/binary"
	"math"
)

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
