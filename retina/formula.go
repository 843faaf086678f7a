package retina

import (
	"math"
	"math/cmplx"
	"slices"

	"example.org/saccade/internal/numeric/fft"
)

// Formula is the LogGabor retina as the paper defines it: a filter the size of
// the window for every value. It is slow, and serves to check the Encoder, to
// build the motor map's kernels and as the baseline for speed. It belongs to one
// goroutine.
type Formula struct {
	opts  Opts
	plane *frequencyPlane
}

// NewFormula returns the formula of a LogGabor retina whose Opts pass Check.
func NewFormula(o Opts) *Formula { return &Formula{o, newFrequencyPlane(o, o.Size)} }

// Filters returns the filters of one cell, by orientation and phase, as pictures.
// A value is the dot product of its filter with the whitened window.
func (f *Formula) Filters(cell int) [][]float64 {
	var filters [][]float64
	for orientation := range f.opts.Orientations {
		filter := f.plane.spectrum(cell, orientation, 0)
		f.plane.fft.Inverse(filter)
		even, odd := make([]float64, len(filter)), make([]float64, len(filter))
		for i, v := range filter {
			at := f.opts.pixel(f.plane.offset(i))
			even[at], odd[at] = real(v), imag(v)
		}
		filters = append(filters, normalised(even), normalised(odd))
	}
	return filters
}

// Whiten returns a picture with its spectrum flattened. Whitening a filter
// instead of the window gives the same value.
func (f *Formula) Whiten(picture []float64) []float64 {
	spectrum := make([]complex128, len(picture))
	for i, v := range picture {
		spectrum[i] = complex(v, 0)
	}
	f.plane.fft.Forward(spectrum)
	f.plane.whiten(spectrum)
	f.plane.fft.Inverse(spectrum)
	white := make([]float64, len(picture))
	for i, v := range spectrum {
		white[i] = real(v)
	}
	return white
}

// normalised subtracts the median, then divides by the largest magnitude.
func normalised(filter []float64) []float64 {
	sorted, n := slices.Sorted(slices.Values(filter)), len(filter)
	median := (sorted[n/2-1] + sorted[n/2]) / 2
	peak := max(median-sorted[0], sorted[n-1]-median)
	for i, v := range filter {
		filter[i] = (v - median) / peak
	}
	return filter
}

// pixel returns the index of the window's pixel at an offset from the gaze,
// wrapping round as the DFT does.
func (o Opts) pixel(row, col int) int {
	return (row+o.Size/2)&(o.Size-1)*o.Size + (col+o.Size/2)&(o.Size-1)
}

// frequency returns the cycles per pixel to which a ring's filters are tuned.
func (o Opts) frequency(ring int) float64 {
	return min(0.015*64*math.Sqrt2/o.Radius(float64(ring)), 0.45)
}

// frequencyPlane evaluates the filters' spectra on n x n bins. Its origin in
// space is the gaze.
type frequencyPlane struct {
	opts      Opts
	n         int
	fft       *fft.Square
	whitening []float64
	radial    map[int][]float64 // by ring
	buffer    []complex128
}

func newFrequencyPlane(o Opts, n int) *frequencyPlane {
	p := &frequencyPlane{opts: o, n: n, fft: fft.NewSquare(n), radial: map[int][]float64{}, buffer: make([]complex128, n*n)}
	p.whitening = p.tabulate(func(f float64) float64 { return math.Pow(f, 1.4) * math.Exp(-f*f*f*f/(0.4*0.4*0.4*0.4)) })
	mean := 0.0
	for _, k := range p.whitening {
		mean += k / float64(n*n)
	}
	for i := range p.whitening {
		p.whitening[i] /= mean
	}
	return p
}

// offset returns the signed row and column of index i, in space or in frequency.
func (p *frequencyPlane) offset(i int) (row, col int) {
	return (i/p.n+p.n/2)%p.n - p.n/2, (i%p.n+p.n/2)%p.n - p.n/2
}

// tabulate evaluates a function of the frequency's magnitude, which is 0 at 0.
func (p *frequencyPlane) tabulate(of func(f float64) float64) []float64 {
	table := make([]float64, p.n*p.n)
	for row := range p.n/2 + 1 {
		for col := max(row, 1); col <= p.n/2; col++ {
			v := of(math.Hypot(float64(row), float64(col)) / float64(p.n))
			for _, r := range [2]int{row, (p.n - row) % p.n} {
				for _, c := range [2]int{col, p.n - col} {
					table[r*p.n+c], table[c*p.n+r] = v, v
				}
			}
		}
	}
	return table
}

func (p *frequencyPlane) whiten(spectrum []complex128) {
	for i, k := range p.whitening {
		spectrum[i] = complex(real(spectrum[i])*k, imag(spectrum[i])*k)
	}
}

// spectrum returns a filter's spectrum, valid until the next call, leaving out
// the bins where a factor is under floor times its peak.
func (p *frequencyPlane) spectrum(cell, orientation int, floor float64) []complex128 {
	ring := cell / p.opts.Azimuths
	if p.radial[ring] == nil {
		f0 := p.opts.frequency(ring)
		p.radial[ring] = p.tabulate(func(f float64) float64 {
			away := math.Log(f/f0) / 0.4
			return f0 / f * math.Exp(-0.5*away*away) * max(1-math.Exp((f-0.5)/0.035), 0) * (1 - math.Exp(-0.5*256*256*f*f))
		})
	}
	step := math.Pi / float64(p.opts.Orientations)
	sin, cos := math.Sincos(p.opts.Angle(cell) + float64(orientation)*step)
	concentration, logFloor, centre := 4/(step*step), math.Log(floor), p.opts.Offset(cell)
	frequencies, shifts := make([]float64, p.n), make([]complex128, p.n)
	for k := range p.n {
		frequencies[k] = fft.Frequency(k, p.n)
		shifts[k] = cmplx.Rect(1, -2*math.Pi*centre.X*frequencies[k])
	}
	clear(p.buffer)
	for row, fr := range frequencies {
		rowShift := cmplx.Rect(1, -2*math.Pi*centre.Y*fr)
		for col, radial := range p.radial[ring][row*p.n:][:p.n] {
			if radial <= floor {
				continue
			}
			fc := frequencies[col]
			if angular := concentration * ((fr*cos+fc*sin)/math.Sqrt(fr*fr+fc*fc) - 1); angular > logFloor {
				p.buffer[row*p.n+col] = complex(radial*math.Exp(angular), 0) * rowShift * shifts[col]
			}
		}
	}
	return p.buffer
}
