// Package fft transforms square pictures whose side is a power of two. It works
// on whole rows at a time, which is several times faster than gonum's
// one-dimensional transform applied to each row and column.
package fft

import (
	"math"
	"math/bits"
	"math/cmplx"
)

// Square transforms n x n values, stored by rows. It is immutable.
type Square struct {
	n                 int
	forward, backward []complex128 // roots of unity
}

// NewSquare returns a transform of side n, a power of two from 4.
func NewSquare(n int) *Square {
	s := &Square{n: n}
	for k := range n / 2 {
		root := cmplx.Rect(1, 2*math.Pi*float64(k)/float64(n))
		s.forward, s.backward = append(s.forward, cmplx.Conj(root)), append(s.backward, root)
	}
	return s
}

// Frequency returns the cycles per pixel of bin k of n, from -0.5 up to 0.5.
func Frequency(k, n int) float64 { return float64((k+n/2)%n-n/2) / float64(n) }

// Forward replaces a picture with its spectrum.
func (s *Square) Forward(values []complex128) { s.apply(values, s.forward, 1) }

// Inverse undoes Forward.
func (s *Square) Inverse(values []complex128) { s.apply(values, s.backward, 1/float64(s.n)) }

func (s *Square) apply(values, roots []complex128, scale float64) {
	for range 2 {
		s.columns(values, roots)
		s.transpose(values, scale)
	}
}

// columns transforms every column, by decimation in time.
func (s *Square) columns(values, roots []complex128) {
	n := s.n
	for y := range n {
		if mirror := int(bits.Reverse(uint(y)) >> (bits.LeadingZeros(uint(n)) + 1)); mirror > y {
			a, b := values[y*n:][:n], values[mirror*n:][:n]
			for x := range a {
				a[x], b[x] = b[x], a[x]
			}
		}
	}
	for half := 1; half < n; half *= 2 {
		for y := range n {
			if y&half == 0 {
				butterflies(values[y*n:][:n], values[(y+half)*n:], roots[y%half*(n/2/half)])
			}
		}
	}
}

func butterflies(a, b []complex128, root complex128) {
	b = b[:len(a)]
	if root == 1 {
		for x, u := range a {
			a[x], b[x] = u+b[x], u-b[x]
		}
		return
	}
	for x, u := range a {
		v := b[x] * root
		a[x], b[x] = u+v, u-v
	}
}

// transpose goes tile by tile, since whole columns evict each other from the cache.
func (s *Square) transpose(values []complex128, scale float64) {
	const tile = 4
	for top := 0; top < s.n; top += tile {
		for left := top; left < s.n; left += tile {
			for y := top; y < top+tile; y++ {
				for x := max(left, y); x < left+tile; x++ {
					a, b := values[y*s.n+x], values[x*s.n+y]
					values[y*s.n+x], values[x*s.n+y] = complex(real(b)*scale, imag(b)*scale), complex(real(a)*scale, imag(a)*scale)
				}
			}
		}
	}
}
