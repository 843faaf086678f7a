package display

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/saccade/internal/numeric/fft"
)

// Clutter describes the background: Gaussian noise in a band of frequencies.
type Clutter struct {
	Frequency float64 `toml:"frequency"` // cycles per pixel
	Bandwidth float64 `toml:"bandwidth"` // the band's standard deviation, in octaves
	Amplitude float64 `toml:"amplitude"` // 1 reaches black or white
}

// PaperClutter is the background of the published figures.
var PaperClutter = Clutter{Frequency: 0.1, Bandwidth: 1, Amplitude: 1}

// Check reports the first setting that is out of range.
func (c Clutter) Check() error {
	switch {
	case !(c.Frequency >= 0.01 && c.Frequency <= 0.5):
		return errors.New("frequency must be from 0.01 to 0.5 cycles per pixel")
	case !(c.Bandwidth >= 0.05 && c.Bandwidth <= 10):
		return errors.New("bandwidth must be from 0.05 to 10 octaves")
	case !(c.Amplitude >= 0 && c.Amplitude <= 1):
		return errors.New("amplitude must be from 0 to 1")
	}
	return nil
}

// Background is one draw of clutter. It is periodic, so a rolled or turned copy
// is another fair draw that costs nothing.
type Background struct {
	values       []float32
	low, high    float32
	lowX, lowY   int // where values is lowest
	rollX, rollY int
	step         int // -1 turns it by half a circle
}

// Shuffled returns the background rolled and turned at random.
func (b Background) Shuffled(rng *rand.Rand) Background {
	b.rollX, b.rollY, b.step = rng.IntN(Size), rng.IntN(Size), 2*rng.IntN(2)-1
	return b
}

// row fills dst with the pixels from (x, y) rightwards.
func (b *Background) row(dst []float32, x, y int) {
	src := (*[Size]float32)(b.values[(b.step*y+b.rollY)&(Size-1)*Size:])
	for i := range dst {
		dst[i] = src[(b.step*(x+i)+b.rollX)&(Size-1)]
	}
}

// darkest returns the place of the lowest pixel.
func (b *Background) darkest() (x, y int) {
	return b.step * (b.lowX - b.rollX) & (Size - 1), b.step * (b.lowY - b.rollY) & (Size - 1)
}

// Weaver draws backgrounds. It belongs to one goroutine.
type Weaver struct {
	amplitude float64
	envelope  []float64
	spectrum  []complex128
	fft       *fft.Square
}

// NewWeaver returns a weaver of the given clutter.
func NewWeaver(c Clutter) *Weaver {
	w := &Weaver{c.Amplitude, make([]float64, Size*Size), make([]complex128, Size*Size), fft.NewSquare(Size)}
	for i := 1; i < len(w.envelope); i++ {
		f := math.Hypot(fft.Frequency(i/Size, Size), fft.Frequency(i%Size, Size))
		away := math.Log2(f/c.Frequency) / c.Bandwidth
		w.envelope[i] = math.Exp(-0.5*away*away) / f
	}
	return w
}

// Draw returns a fresh background.
func (w *Weaver) Draw(rng *rand.Rand) Background {
	for i, e := range w.envelope {
		w.spectrum[i] = complex(e*rng.NormFloat64(), e*rng.NormFloat64())
	}
	w.fft.Inverse(w.spectrum)
	peak := 0.0
	for _, z := range w.spectrum {
		peak = max(peak, math.Abs(real(z)))
	}
	b := Background{values: make([]float32, Size*Size), step: 1}
	for i, z := range w.spectrum {
		b.values[i] = float32(0.5 + 0.5*w.amplitude*real(z)/peak)
	}
	b.low, b.high = slices.Min(b.values), slices.Max(b.values)
	at := slices.Index(b.values, b.low)
	b.lowX, b.lowY = at%Size, at/Size
	return b
}
