// Package mnist reads the handwritten digits of LeCun, Cortes and Burges. The
// 10,000 test digits are embedded.
package mnist

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Side is the width and height of a digit's box.
const Side = 28

// Digit is one labelled picture, 0 for paper and up to 255 for ink.
type Digit struct {
	Ink   *[Side * Side]byte
	Label int
}

// Picture returns the ink as a picture, which shares its memory.
func (d Digit) Picture() *image.Gray {
	return &image.Gray{Pix: d.Ink[:], Stride: Side, Rect: image.Rect(0, 0, Side, Side)}
}

//go:embed t10k-*.gz
var embedded embed.FS

// Test returns the test digits. They are for reporting, never for training or tuning.
var Test = sync.OnceValues(func() ([]Digit, error) { return Read(embedded, "t10k") })

// Training returns the training digits in dir, or if that is empty, those that
// `make mnist` has fetched.
func Training(dir string) ([]Digit, error) {
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(cache, "saccade", "mnist")
	}
	digits, err := Read(os.DirFS(dir), "train")
	if err != nil {
		return nil, fmt.Errorf("MNIST's training digits in %s: %w; run `make mnist`, or name their folder with --mnist", dir, err)
	}
	return digits, nil
}

// Read returns the set "train" or "t10k" from a folder in MNIST's format.
func Read(files fs.FS, set string) ([]Digit, error) {
	pixels, err := readIDX(files, set+"-images-idx3-ubyte.gz", Side, Side)
	if err != nil {
		return nil, err
	}
	labels, err := readIDX(files, set+"-labels-idx1-ubyte.gz")
	if err != nil {
		return nil, err
	}
	if len(pixels) != len(labels)*Side*Side || slices.Max(labels) > 9 {
		return nil, errors.New("the labels are not one digit for each picture")
	}
	digits := make([]Digit, len(labels))
	for i := range digits {
		digits[i] = Digit{(*[Side * Side]byte)(pixels[i*Side*Side:]), int(labels[i])}
	}
	return digits, nil
}

// readIDX returns the bytes of a gzipped IDX file whose items have the given shape.
func readIDX(files fs.FS, name string, item ...uint32) ([]byte, error) {
	const unsignedBytes, maxItems = 0x0800, 1_000_000
	const trusted = 60_000 * Side * Side // beyond MNIST's own size, memory follows the data and not the header
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	r, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	header := make([]uint32, 2+len(item))
	if err := binary.Read(r, binary.BigEndian, header); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	size := header[1]
	if header[0] != unsignedBytes+uint32(1+len(item)) || size == 0 || size > maxItems || !slices.Equal(header[2:], item) {
		return nil, fmt.Errorf("%s is not an IDX file of up to a million items shaped as MNIST's", name)
	}
	for _, side := range item {
		size *= side
	}
	data := bytes.NewBuffer(make([]byte, 0, min(size, trusted)+bytes.MinRead))
	if _, err := io.CopyN(data, r, int64(size)); err != nil {
		return nil, fmt.Errorf("%s is damaged or cut off (%w)", name, err)
	}
	return data.Bytes(), nil
}

// Distort writes a digit as another hand might have: turned, sheared, stretched
// and slightly bent.
func Distort(rng *rand.Rand, dst, src *[Side * Side]byte) {
	const side, middle = Side, float32(Side-1) / 2
	draw := func(deviation float64) float32 { return float32(deviation * rng.NormFloat64()) }
	turn, zoom := draw(0.1), 1+draw(0.04)
	// Each source coordinate is a quadratic in x and y.
	u := [6]float32{middle + draw(0.3), zoom + draw(0.08), draw(0.08) - turn, draw(0.005), draw(0.008), draw(0.008)}
	v := [6]float32{middle + draw(0.3), draw(0.05) + turn, zoom + draw(0.03), draw(0.008), draw(0.008), draw(0.005)}
	for i := range dst {
		x, y := float32(i%side)-middle, float32(i/side)-middle
		// Squares are taken about their mean over a digit, so that bending does not shift it.
		xx, xy, yy := x*x-16, x*y, y*y-32
		fromX := u[0] + u[1]*x + u[2]*y + u[3]*xx + u[4]*xy + u[5]*yy
		fromY := v[0] + v[1]*x + v[2]*y + v[3]*xx + v[4]*xy + v[5]*yy
		if dst[i] = 0; fromX < 0 || fromY < 0 || fromX >= side-1 || fromY >= side-1 {
			continue
		}
		at, right, down := int(fromY)*side+int(fromX), fromX-float32(int(fromX)), fromY-float32(int(fromY))
		top := float32(src[at])*(1-right) + float32(src[at+1])*right
		bottom := float32(src[at+side])*(1-right) + float32(src[at+side+1])*right
		// Interpolating softens the strokes' edges; the gain restores them.
		dst[i] = uint8(min(max(1.15*(top*(1-down)+bottom*down-128)+128, 0), 255))
	}
}
