// Package fft transforms square pictures.
package fft

import (
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Square transforms n x n values, stored by rows. It belongs to one goroutine.
type Square struct {
	n      int
	line   *fourier.CmplxFFT
	column []complex128
}

// NewSquare returns a transform of side n.
func NewSquare(n int) *Square { return &Square{n, fourier.NewCmplxFFT(n), make([]complex128, n)} }

// Frequency returns the cycles per pixel of bin k of n, from -0.5 up to 0.5.
func Frequency(k, n int) float64 { return float64((k+n/2)%n-n/2) / float64(n) }

// Forward replaces a picture with its spectrum.
func (s *Square) Forward(values []complex128) { s.apply(values, s.line.Coefficients, 1) }

// Inverse undoes Forward.
func (s *Square) Inverse(values []complex128) { s.apply(values, s.line.Sequence, 1/float64(s.n*s.n)) }

func (s *Square) apply(values []complex128, transform func(dst, src []complex128) []complex128, scale float64) {
	for row := range slices.Chunk(values, s.n) {
		// Band-limited spectra are mostly empty rows.
		if slices.ContainsFunc(row, func(v complex128) bool { return v != 0 }) {
			transform(row, row)
		}
	}
	for x := range s.n {
		for y := range s.column {
			s.column[y] = values[y*s.n+x]
		}
		for y, v := range transform(s.column, s.column) {
			values[y*s.n+x] = complex(real(v)*scale, imag(v)*scale)
		}
	}
}
