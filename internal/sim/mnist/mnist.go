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
