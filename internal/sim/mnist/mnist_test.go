package mnist

import (
	"bytes"
	"compress/gzip"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEmbeddedDigits(t *testing.T) {
	digits, err := Test()
	if err != nil || len(digits) != 10000 || digits[0].Label != 7 || digits[9999].Label != 6 {
		t.Fatalf("%d digits, %v", len(digits), err)
	}
}

func TestDamagedFilesAreNamed(t *testing.T) {
	const images, labels = "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"
	pixels, _ := embedded.ReadFile(images)
	marks, _ := embedded.ReadFile(labels)
	for name, data := range map[string][]byte{"empty": nil, "cut off": pixels[:9000], "swapped": marks} {
		if _, err := Read(fstest.MapFS{images: {Data: data}, labels: {Data: marks}}, "t10k"); err == nil || !strings.Contains(err.Error(), images) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// FuzzIDX checks that the digits are the files' own bytes, and that a header cannot
// demand more memory than its file fills.
func FuzzIDX(f *testing.F) {
	const shape, imagesHeader, labelsHeader = "\x00\x00\x00\x1c\x00\x00\x00\x1c", 16, 8
	two := "\x00\x00\x08\x03\x00\x00\x00\x02" + shape + strings.Repeat("inks", Side*Side/2)
	f.Add(two, "\x00\x00\x08\x01\x00\x00\x00\x02\x07\x03")
	f.Add(two, "\x00\x00\x08\x01\x00\x00\x00\x02\x07\x0a")
	f.Add(two, "\x00\x00\x08\x01\x00\x00\x00\x01\x07")
	f.Add("\x00\x00\x08\x03\x00\x0f\x42\x40"+shape, "") // a million pictures
	f.Fuzz(func(t *testing.T, images, labels string) {
		files := fstest.MapFS{"t10k-images-idx3-ubyte.gz": zipped(images), "t10k-labels-idx1-ubyte.gz": zipped(labels)}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		digits, _ := Read(files, "t10k")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(100e6+10*len(images)) {
			t.Fatalf("%d bytes took %d MB", len(images), (after.TotalAlloc-before.TotalAlloc)/1e6)
		}
		for i, d := range digits {
			if d.Label > 9 || d.Label != int(labels[labelsHeader+i]) || !strings.HasPrefix(images[imagesHeader+i*Side*Side:], string(d.Ink[:])) {
				t.Fatalf("digit %d, a %d, is not that of the files", i, d.Label)
			}
		}
	})
}

func zipped(text string) *fstest.MapFile {
	var file bytes.Buffer
	w, _ := gzip.NewWriterLevel(&file, gzip.NoCompression) // nothing fails in memory
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return &fstest.MapFile{Data: file.Bytes()}
}
