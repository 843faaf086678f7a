package retina

import "encoding/binary"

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
	sums                     []block
	level                    [256]int32
	flatness                 [512]int32
}

func newMeasurer(size int, insets []int) *measurer {
	plane := func() []lanes { return make([]lanes, (size/4+2*halo)*size) }
	m := &measurer{
		size: size, band: size / 4, insets: insets,
		pixels: plane(), laplacian: plane(), sharp: plane(), sums: make([]block, size*size/4),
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
func (m *measurer) blocks(luma []byte) []block {
	m.pack(luma)
	m.applyLaplacian(m.laplacian, m.pixels)
	m.applyLaplacian(m.sharp, m.laplacian)
	for y := 0; y < m.band; y += 2 {
		m.sumRow(y)
	}
	return m.sums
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

// sumRow sums the blocks that begin at row y of each band.
func (m *measurer) sumRow(y int) {
	var soft, slope [2][maxSize]lanes
	for dy := range 2 {
		at, n := (y+dy+halo)*m.size, m.size
		above, centre, below := m.sharp[at-n:][:n], m.sharp[at:][:n], m.sharp[at+n:][:n]
		up, row, down := m.pixels[at-n:][:n], m.pixels[at:][:n], m.pixels[at+n:][:n]
		var before, here lanes
		for x := 1; x < n-1; x++ {
			// The smoothed bi-Laplacian stays within 16 bits: its taps' positive sum is 56.
			after := above[x+1] + 2*centre[x+1] + below[x+1]
			soft[dy][x&(maxSize-1)], before, here = before+2*here+after+laneBias*eachLane, here, after
			slope[dy][x&(maxSize-1)] = distance(row[x-1], row[x+1]) + distance(up[x], down[x])
		}
	}
	at := (y + halo) * m.size
	for band := range 4 {
		row, shift := (band*m.band+y)/2, uint(16*band)&63
		sums := m.sums[row*m.size/2:][:m.size/2]
		for column := m.insets[row]; column < len(sums)-m.insets[row]; column++ {
			var brightness, sharp, energy, plateau, ridge int
			x := 2 * column & (maxSize - 2)
			add := func(pixel, edge, smooth, slope lanes) {
				p, e, s := uint8(pixel>>shift), int(uint16((edge+laneBias*eachLane)>>shift))-laneBias, int(uint16(smooth>>shift))-laneBias
				brightness, sharp, energy = brightness+int(p), sharp+e*e, energy+s*s
				level := int(m.level[p])
				plateau, ridge = plateau+level*int(m.flatness[slope>>shift&511]), ridge+level*s
			}
			top, bottom := (*[2]lanes)(m.pixels[at+x:]), (*[2]lanes)(m.pixels[at+m.size+x:])
			topEdge, bottomEdge := (*[2]lanes)(m.sharp[at+x:]), (*[2]lanes)(m.sharp[at+m.size+x:])
			add(top[0], topEdge[0], soft[0][x], slope[0][x])
			add(top[1], topEdge[1], soft[0][x+1], slope[0][x+1])
			add(bottom[0], bottomEdge[0], soft[1][x], slope[1][x])
			add(bottom[1], bottomEdge[1], soft[1][x+1], slope[1][x+1])
			sums[column] = block{float32(brightness), float32(sharp), float32(energy), float32(plateau), float32(ridge)}
		}
	}
}
