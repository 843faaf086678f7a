package retina

import (
	"encoding/binary"
	"unsafe"
)

// A plateau pixel counts by how near it is to plateauCentre, within plateauLevels,
// times how far its |dx| + |dy| over two pixels stays under plateauSlope.
const (
	plateauCentre = 166
	plateauLevels = 23
	plateauSlope  = 53
)

// lanes is four 16-bit numbers: the same pixel of four bands of rows. Linear
// filters work on all four at once, in plain integer arithmetic on any CPU. A lane
// may run negative and borrow from the next, as long as a bias has put that right
// before the lanes are parted.
type lanes = uint64

const (
	eachLane lanes = 0x0001_0001_0001_0001
	laneBias       = 1 << 15
	halo           = 3 // the filters' reach, in pixels
)

// measurer computes the Pooled retina's channels at every pixel.
type measurer struct {
	size, band int // the window's side, and a quarter of it
	insets     []int
	// Each plane holds a band's rows, and halo more on either side.
	pixels, laplacian, sharp []lanes
	quads                    [maxSize/2 + 1]quad // one row of blocks, and room for the last bandQuad's end
	sums                     [maxBlocks]block
	level                    [256]int32
	flatness                 [512]int32
}

func newMeasurer(size int, insets []int) *measurer {
	plane := func() []lanes { return make([]lanes, (size/4+2*halo)*size) }
	m := &measurer{
		size: size, band: size / 4, insets: insets,
		pixels: plane(), laplacian: plane(), sharp: plane(),
	}
	for v := range int32(len(m.level)) {
		m.level[v] = max(plateauLevels-max(v-plateauCentre, plateauCentre-v), 0)
	}
	for slope := range int32(plateauSlope) {
		m.flatness[slope] = plateauSlope - slope
	}
	return m
}

// blocks returns the sums over each 2x2 pixels of a window. Those in the margin
// or the insets mean nothing.
func (m *measurer) blocks(luma []byte) *[maxBlocks]block {
	m.pack(luma)
	m.applyLaplacian(m.laplacian, m.pixels)
	m.applyLaplacian(m.sharp, m.laplacian)
	for y := 0; y < m.band; y += 2 {
		m.sumRow(y)
	}
	return &m.sums
}

func (m *measurer) pack(luma []byte) {
	const evenPairs, evenBytes = 0x0000ffff_0000ffff, 0x00ff00ff_00ff00ff
	for y := -halo; y < m.band+halo; y++ {
		row := func(band int) []byte { return luma[min(max(band*m.band+y, 0), m.size-1)*m.size:] }
		r0, r1, r2, r3, out := row(0), row(1), row(2), row(3), m.pixels[(y+halo)*m.size:]
		for x := 0; x < m.size; x += 4 {
			word := func(row []byte) uint64 { return uint64(binary.LittleEndian.Uint32(row[x:])) }
			// A transposition of 4x4 bytes, by halves.
			a, b := word(r0)|word(r2)<<32, word(r1)|word(r3)<<32
			left, right := a&evenPairs|b&evenPairs<<16, a>>16&evenPairs|b&^evenPairs
			*(*[4]lanes)(out[x:]) = [4]lanes{left & evenBytes, left >> 8 & evenBytes, right & evenBytes, right >> 8 & evenBytes}
		}
	}
}

func (m *measurer) applyLaplacian(dst, src []lanes) {
	n := len(src) - 2*m.size
	dst = dst[m.size:][:n]
	above, left, centre, right, below := src[:n], src[m.size-1:][:n], src[m.size:][:n], src[m.size+1:][:n], src[2*m.size:][:n]
	for i := range dst {
		dst[i] = 4*centre[i] - above[i] - left[i] - right[i] - below[i]
	}
}

// distance returns |a - b| in each lane, for lanes of one byte.
func distance(a, b lanes) lanes {
	d := a + 256*eachLane - b
	negative := ^d >> 8 & eachLane
	return (d^(negative*255))&(255*eachLane) + negative
}

// quad is all that is known of the four pixels of one 2x2 block in each band.
type quad struct{ pixel, sharp, soft, slope [4]lanes }

// bandQuad is a view of one band's lanes in a quad, on a little-endian CPU, as all
// that ONNX Runtime is built for are. Loading a lane is much cheaper than
// shifting it out.
type bandQuad struct {
	pixel, sharp, soft, slope [4]struct {
		v int16
		_ [3]int16
	}
}

// sumRow sums the blocks that begin at row y of each band.
func (m *measurer) sumRow(y int) {
	m.measureRow(0, (y+halo)*m.size)
	m.measureRow(2, (y+halo+1)*m.size)
	for band := range 4 {
		row := (band*m.band + y) / 2
		from, to := m.insets[row], m.size/2-m.insets[row]
		m.sumBlocks(m.sums[row*m.size/2:][from:to], m.quads[from:to], band)
	}
}

// measureRow fills in two pixels of each quad, from the first given.
func (m *measurer) measureRow(first, at int) {
	const bias = laneBias * eachLane
	n := m.size - 1
	// Each slice is shifted so that x indexes the pixel that the step needs.
	above, centre, below := m.sharp[at-m.size+1:][:n], m.sharp[at+1:][:n], m.sharp[at+m.size+1:][:n]
	var before, here, sharp lanes
	for x := range n {
		// The smoothed bi-Laplacian stays within 16 bits: its taps' positive sum is 56.
		after, q, k := above[x]+2*centre[x]+below[x], &m.quads[x>>1&(maxSize/2-1)], x&1|first&2
		q.sharp[k], q.soft[k] = (sharp+bias)^bias, (before+2*here+after+bias)^bias
		before, here, sharp = here, after, centre[x]
	}
	row, up, down := m.pixels[at-1:][:n+2], m.pixels[at-m.size:][:n], m.pixels[at+m.size:][:n]
	for x := range n {
		q, k := &m.quads[x>>1&(maxSize/2-1)], x&1|first&2
		q.pixel[k], q.slope[k] = row[x+1], distance(row[x], row[x+2])+distance(up[x], down[x])
	}
}

// sumBlocks sums one band's blocks.
func (m *measurer) sumBlocks(sums []block, quads []quad, band int) {
	sums = sums[:len(quads)]
	for i := range quads {
		q, sum := (*bandQuad)(unsafe.Add(unsafe.Pointer(&quads[i]), 2*band)), &sums[i]
		p0, p1, p2, p3 := uint8(q.pixel[0].v), uint8(q.pixel[1].v), uint8(q.pixel[2].v), uint8(q.pixel[3].v)
		sum[brightness] = float32(int(p0) + int(p1) + int(p2) + int(p3))
		e0, e1, e2, e3 := int32(q.sharp[0].v), int32(q.sharp[1].v), int32(q.sharp[2].v), int32(q.sharp[3].v)
		sum[sharpEdges] = float32(e0*e0 + e1*e1 + e2*e2 + e3*e3)
		l0, l1, l2, l3 := m.level[p0], m.level[p1], m.level[p2], m.level[p3]
		sum[plateaus] = float32(l0*m.flatness[q.slope[0].v&511] + l1*m.flatness[q.slope[1].v&511] +
			l2*m.flatness[q.slope[2].v&511] + l3*m.flatness[q.slope[3].v&511])
		s0, s1, s2, s3 := int32(q.soft[0].v), int32(q.soft[1].v), int32(q.soft[2].v), int32(q.soft[3].v)
		sum[softEdges], sum[ridges] = float32(s0*s0+s1*s1+s2*s2+s3*s3), float32(l0*s0+l1*s1+l2*s2+l3*s3)
	}
}
