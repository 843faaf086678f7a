package retina

import (
	"context"
	"image"
	"math"

	"example.org/saccade/internal/numeric/fft"
	"example.org/saccade/internal/process/parallel"
)

// The LogGabor encoder keeps about one weight in fifty of the formula's matrix:
//
//   - A fine filter is small in space and a coarse one is small in frequency, so
//     each is applied, with the whitening folded in, where it has fewer taps.
//   - A quarter turn maps the pixels, the bins and the filters onto themselves, so
//     one quadrant's filters are applied to four turned copies of the window.
const (
	// Filters tuned below this many cycles per window are applied in frequency.
	crossover = 16
	// Taps weaker than these shares of their filter's strongest are dropped. The
	// floor in space is lower, because cutting a fine filter's tails lets in the
	// picture's far stronger low frequencies.
	spaceFloor     = 0.002
	frequencyFloor = 0.005
)

// gaborTap weighs one signal for both phases of a filter.
type gaborTap struct {
	signal    int32
	even, odd float32
}

type gaborFilter struct {
	cell, orientation int
	inFrequency       bool
	taps              []gaborTap // in frequency, those of real parts and then as many of imaginary parts
	evenPeak, oddPeak float64
}

type gaborBank struct {
	opts    Opts
	filters []gaborFilter // of the first quadrant
	// signals lists what the taps read, under each of the four turns: an index
	// into the window's pixels followed by its spectrum's real and imaginary parts.
	signals [][4]int32
}

func newGaborBank(o Opts) *gaborBank {
	perRing := o.Azimuths / 4 * o.Orientations
	b := &gaborBank{opts: o, filters: make([]gaborFilter, o.Rings*perRing)}
	_ = parallel.Each(context.Background(), o.Rings, func(_, ring int) error { // cannot fail
		// A filter fades within a few wavelengths, so fewer bins describe a fine one.
		f0 := o.frequency(ring)
		plane := newFrequencyPlane(o, min(o.Size, 1<<int(math.Ceil(math.Log2(max(9/f0, 32))))))
		inFrequency := plane.n == o.Size && f0*float64(o.Size) < crossover
		scratch := make([]complex128, plane.n*plane.n)
		for i := range perRing {
			b.filters[ring*perRing+i] = newGaborFilter(plane, scratch, ring*o.Azimuths+i/o.Orientations, i%o.Orientations, inFrequency)
		}
		return nil
	})
	b.numberSignals()
	return b
}

// numberSignals packs the signals that some tap reads, so that they stay in cache.
func (b *gaborBank) numberSignals() {
	n := b.opts.Size
	numbers := make([]int32, 3*n*n) // from 1
	for _, f := range b.filters {
		for i, t := range f.taps {
			if numbers[t.signal] == 0 {
				var turns [4]int32
				part, row, col := int(t.signal)/(n*n), int(t.signal)/n%n-n/2, int(t.signal)%n-n/2
				for k := range turns {
					turns[k] = int32(part*n*n + b.opts.pixel(row, col))
					row, col = -col, row
				}
				b.signals = append(b.signals, turns)
				numbers[t.signal] = int32(len(b.signals))
			}
			f.taps[i].signal = numbers[t.signal] - 1
		}
	}
}

// newGaborFilter returns a filter whose taps index the raw signals. It
// overwrites white with the whitened filter.
func newGaborFilter(p *frequencyPlane, white []complex128, cell, orientation int, inFrequency bool) gaborFilter {
	f := gaborFilter{cell: cell, orientation: orientation, inFrequency: inFrequency}
	filter := p.spectrum(f.cell, f.orientation, 1e-4)
	copy(white, filter)
	p.whiten(white)
	// The formula's median is left out: it is close to 0, and whitening removes it
	// from all but the peak.
	p.fft.Inverse(filter)
	for _, v := range filter {
		if even := math.Abs(real(v)); even > f.evenPeak {
			f.evenPeak = even
		}
		if odd := math.Abs(imag(v)); odd > f.oddPeak {
			f.oddPeak = odd
		}
	}
	add := func(part, row, col int, even, odd float64) {
		signal := part*p.opts.Size*p.opts.Size + p.opts.pixel(row, col)
		f.taps = append(f.taps, gaborTap{int32(signal), float32(even / f.evenPeak), float32(odd / f.oddPeak)})
	}
	if inFrequency {
		bins := strongest(white, frequencyFloor)
		f.taps = make([]gaborTap, 0, 2*len(bins))
		for part, turn := range [2]complex128{1, -1i} {
			for _, i := range bins {
				row, col := p.offset(i)
				weight := white[i] * turn
				add(1+part, row, col, real(weight)/float64(len(white)), imag(weight)/float64(len(white)))
			}
		}
	} else {
		p.fft.Inverse(white)
		centre := p.opts.Offset(f.cell)
		nearest := func(v int, to float64) int { return v + p.n*int(math.Round((to-float64(v))/float64(p.n))) }
		for _, i := range strongest(white, spaceFloor) {
			row, col := p.offset(i)
			add(0, nearest(row, centre.Y), nearest(col, centre.X), real(white[i]), imag(white[i]))
		}
	}
	return f
}

// strongest returns the indexes of the values above floor times the largest.
func strongest(values []complex128, floor float64) []int {
	power := func(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }
	peak := 0.0
	for _, v := range values {
		if p := power(v); p > peak {
			peak = p
		}
	}
	var indexes []int
	for i, v := range values {
		if power(v) > floor*floor*peak {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// index returns where a filter's even value goes after some quarter turns.
func (b *gaborBank) index(f *gaborFilter, turns int) int {
	return ((f.cell+turns*b.opts.Azimuths/4)*b.opts.Orientations + f.orientation) * 2
}

func (b *gaborBank) encoder() func([]float32, []byte) {
	n := b.opts.Size
	raw, signals := make([]float32, 3*n*n), make([][4]float32, len(b.signals))
	spectrum, transform := make([]complex128, n*n), fft.NewSquare(n)
	return func(values []float32, luma []byte) {
		// The filters pass no mean, but their cut tails would let a little through.
		sum := 0
		for _, v := range luma {
			sum += int(v)
		}
		mean := float32(sum) / float32(len(luma))
		for i, v := range luma {
			raw[i] = (float32(v) - mean) * (1.0 / 255)
			// Flipping these two bits moves the origin to the gaze.
			spectrum[i^(n*n/2+n/2)] = complex(float64(raw[i]), 0)
		}
		transform.Forward(spectrum)
		for i, v := range spectrum {
			at := i ^ (n*n/2 + n/2)
			raw[n*n+at], raw[2*n*n+at] = float32(real(v)), float32(imag(v))
		}
		for i, s := range b.signals {
			signals[i] = [4]float32{raw[s[0]], raw[s[1]], raw[s[2]], raw[s[3]]}
		}
		for i := range b.filters {
			for turns, pair := range b.filters[i].apply(signals) {
				copy(values[b.index(&b.filters[i], turns):], pair[:])
			}
		}
	}
}

// apply returns both phases under each of the four turns.
func (f *gaborFilter) apply(signals [][4]float32) (v [4][2]float32) {
	if !f.inFrequency {
		v[0][0], v[0][1], v[1][0], v[1][1] = applyTaps(f.taps, signals, 0)
		v[2][0], v[2][1], v[3][0], v[3][1] = applyTaps(f.taps, signals, 2)
		return v
	}
	// A half turn only negates the spectrum's imaginary parts.
	a, b, c, d := applyTaps(f.taps[:len(f.taps)/2], signals, 0)
	p, q, r, s := applyTaps(f.taps[len(f.taps)/2:], signals, 0)
	return [4][2]float32{{a + p, b + q}, {c + r, d + s}, {a - p, b - q}, {c - r, d - s}}
}

// applyTaps returns both phases under two of the turns. All four at once would
// need more registers than amd64 has.
func applyTaps(taps []gaborTap, signals [][4]float32, turns int) (even0, odd0, even1, odd1 float32) {
	turns &= 2
	for _, t := range taps {
		s0, s1 := signals[t.signal][turns], signals[t.signal][turns+1]
		even0, odd0 = even0+s0*t.even, odd0+s0*t.odd
		even1, odd1 = even1+s1*t.even, odd1+s1*t.odd
	}
	return even0, odd0, even1, odd1
}

// reconstruct adds up the filters, each weighted by its value over its energy.
func (b *gaborBank) reconstruct(values []float32) *image.Gray {
	n := b.opts.Size
	p, sum := newFrequencyPlane(b.opts, n), make([]complex128, n*n)
	for _, f := range b.filters {
		for turns := range 4 {
			spectrum, energy := p.spectrum(f.cell+turns*b.opts.Azimuths/4, f.orientation, 1e-3), 0.0
			for i, v := range spectrum {
				energy += (real(v)*real(v) + imag(v)*imag(v)) * p.whitening[i]
			}
			// The innermost cells overlap most, so each counts for less.
			ring := f.cell / b.opts.Azimuths
			energy /= b.opts.Radius(float64(ring)) * b.opts.frequency(ring)
			pair := values[b.index(&f, turns):]
			weight := complex(float64(pair[0])*f.evenPeak/energy, -float64(pair[1])*f.oddPeak/energy)
			for i, v := range spectrum {
				sum[i] += weight * v
			}
		}
	}
	p.fft.Inverse(sum)
	peak := 1e-30
	for _, v := range sum {
		peak = max(peak, math.Abs(real(v)))
	}
	picture := image.NewGray(image.Rect(0, 0, n, n))
	for i, v := range sum {
		picture.Pix[b.opts.pixel(p.offset(i))] = uint8(128 + 127*real(v)/peak)
	}
	return picture
}
