package capture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/internal/process/must"
)

// lossy is the mean difference allowed to a lossy format. A wrong turn or
// swapped channels give over 20.
const lossy = 3.0

func fixtures(pattern string) []string {
	paths := must.Get(filepath.Glob(filepath.Join("testdata", pattern)))
	if len(paths) == 0 {
		panic("no fixture matches " + pattern)
	}
	return paths
}

func encodeJPEG(img image.Image) []byte {
	var b bytes.Buffer
	must.Get(0, jpeg.Encode(&b, img, &jpeg.Options{Quality: 95}))
	return b.Bytes()
}

func encodePNG(img image.Image) []byte {
	var b bytes.Buffer
	must.Get(0, png.Encode(&b, img))
	return b.Bytes()
}

// withEXIF puts an EXIF segment at the head of a JPEG.
func withEXIF(file, exif []byte) []byte {
	length := binary.BigEndian.AppendUint16(nil, uint16(len(exif)+8))
	return slices.Concat(file[:2], []byte{0xff, markerEXIF}, length, []byte("Exif\x00\x00"), exif, file[2:])
}

// withChunk puts a chunk after a PNG's header.
func withChunk(file []byte, kind string, body []byte) []byte {
	const headerEnd = 33
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(kind), body)
	return slices.Concat(file[:headerEnd], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), file[headerEnd:])
}

func exifWith(orientation byte, bigEndian bool) []byte {
	if bigEndian {
		return []byte{'M', 'M', 0, '*', 0, 0, 0, 8, 0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0, 0, 0, 0, 0}
	}
	return []byte{'I', 'I', '*', 0, 8, 0, 0, 0, 1, 0, 0x12, 0x01, 3, 0, 1, 0, 0, 0, orientation, 0, 0, 0, 0, 0, 0, 0}
}

func wantPicture(t *testing.T, path string, want image.Image, tolerance float64) {
	t.Helper()
	f := must.Get(ReadPicture(path))
	if d := difference(t, f, want); d > tolerance {
		t.Errorf("%s differs from the clean picture by %.2f levels", path, d)
	}
}

func wantRefused(t *testing.T, path, cause string) {
	t.Helper()
	_, err := ReadPicture(path)
	wantFault(t, err, path, cause)
}

func TestEveryFormatGivesTheCleanPixels(t *testing.T) {
	for _, path := range fixtures("same/*") {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, tolerance := clean("colour.png"), 0.0
			if strings.HasPrefix(name, "grey") {
				want = clean("grey.png")
			}
			if strings.HasSuffix(name, ".jpg") || strings.Contains(name, "lossy") {
				tolerance = lossy
			}
			wantPicture(t, path, want, tolerance)
		})
	}
}

func TestNamesDoNotMatter(t *testing.T) {
	for _, name := range []string{"A.PNG", "really a png.jpg", "été 数字 100%d.png", "no-extension"} {
		wantPicture(t, write(t, t.TempDir(), name, fixture("colour.png")), clean("colour.png"), 0)
	}
}

func TestTransparencyShowsMidGrey(t *testing.T) {
	// Clear white, half-clear white, black and light grey.
	want := &image.Gray{Pix: []byte{128, 192, 0, 200}, Stride: 4, Rect: image.Rect(0, 0, 4, 1)}
	for _, path := range fixtures("clear/*") {
		wantPicture(t, path, want, 0.1) // premultiplying may round one pixel the other way
	}

	palette := color.Palette{color.NRGBA{255, 255, 255, 0}, color.NRGBA{255, 255, 255, 128}, color.Black, color.Gray{200}}
	paletted := &image.Paletted{Pix: []byte{0, 1, 2, 3}, Stride: 4, Rect: want.Rect, Palette: palette}
	wantPicture(t, write(t, t.TempDir(), "palette.png", encodePNG(paletted)), want, 0)

	keyed := withChunk(encodePNG(&image.Gray{Pix: []byte{7, 192, 0, 200}, Stride: 4, Rect: want.Rect}), "tRNS", []byte{0, 7})
	wantPicture(t, write(t, t.TempDir(), "keyed.png", keyed), want, 0)
}

func TestACutoutKeepsItsTransparency(t *testing.T) {
	for _, path := range fixtures("clear/*") {
		picture := must.Get(ReadCutout(path))
		for x, want := range []color.NRGBA{{}, {255, 255, 255, 128}, {0, 0, 0, 255}, {200, 200, 200, 255}} {
			if got := picture.NRGBAAt(x, 0); got.A != want.A || max(got.R, want.R)-min(got.R, want.R) > 2 {
				t.Errorf("%s: pixel %d is %v, want %v", path, x, got, want)
			}
		}
	}
	turned := must.Get(ReadPicture("testdata/turned/6.tif"))
	if !bytes.Equal(must.Get(ReadCutout("testdata/turned/6.tif")).Pix, turned.RGBA().Pix) {
		t.Error("an opaque cutout is not its upright picture")
	}
}

func TestEveryEXIFOrientationComesOutUpright(t *testing.T) {
	upright := clean("colour.png")
	w, h := upright.Bounds().Dx(), upright.Bounds().Dy()
	for orientation := byte(1); orientation <= 8; orientation++ {
		stored := image.NewRGBA(image.Rect(0, 0, w, h))
		if orientation >= 5 {
			stored = image.NewRGBA(image.Rect(0, 0, h, w))
		}
		for y := range h {
			for x := range w {
				// From the standard's table of the sides on which row 0 and column 0 are seen.
				left, right, top, bottom := x, w-1-x, y, h-1-y
				at := [][2]int{
					{top, left}, {top, right}, {bottom, right}, {bottom, left},
					{left, top}, {right, top}, {right, bottom}, {left, bottom},
				}[orientation-1]
				stored.Set(at[1], at[0], upright.At(x, y))
			}
		}
		exif, name := exifWith(orientation, orientation%2 == 0), fmt.Sprint(orientation)
		wantPicture(t, write(t, t.TempDir(), name+".jpg", withEXIF(encodeJPEG(stored), exif)), upright, lossy)
		wantPicture(t, write(t, t.TempDir(), name+".png", withChunk(encodePNG(stored), "eXIf", exif)), upright, 0)
	}
	for _, path := range fixtures("turned/*") {
		wantPicture(t, path, upright, 0)
	}
}

func TestPhoneJPEG(t *testing.T) {
	thumbnail := encodeJPEG(image.NewGray(image.Rect(0, 0, 8, 8)))
	file := withEXIF(fixture("same/colour.jpg"), append(exifWith(1, true), thumbnail...))
	wantPicture(t, write(t, t.TempDir(), "trailer.jpg", slices.Concat(file, []byte("motion photo\xff\xd8\xff"))), clean("colour.png"), lossy)

	wantRefused(t, write(t, t.TempDir(), "cut.jpg", file[:len(file)-50]), "cut off") // although the thumbnail has an end marker

	wantRefused(t, write(t, t.TempDir(), "hole.jpg", slices.Concat(file[:len(file)-400], file[len(file)-2:])), "damaged")
}

func TestCutOffPicturesAreRefused(t *testing.T) {
	dir := t.TempDir()
	for _, whole := range fixtures("same/*") {
		file := must.Get(os.ReadFile(whole))
		for _, n := range []int{12, 20, 40, len(file) / 4, len(file) / 2, len(file) * 9 / 10, len(file) - 1} {
			wantRefused(t, write(t, dir, fmt.Sprint(n, "-", filepath.Base(whole)), file[:n]), "cut off")
		}
	}
}

func TestUnusableFilesAreExplained(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe.png")
	must.Get(0, syscall.Mkfifo(pipe, 0o600))
	causes := map[string]string{
		write(t, dir, "empty.png", nil):                              "empty",
		write(t, dir, "page.jpg", []byte("<html>404</html>")):        "not a PNG",
		write(t, dir, "byte.png", []byte("x")):                       "not a PNG",
		write(t, dir, "text.bmp", []byte("BMW drivers' club notes")): "damaged",
		filepath.Join(dir, "missing.png"):                            "no such file",
		filepath.Join(dir, "empty.png", "below.png"):                 "not a directory",
		dir:                              "not an ordinary file",
		pipe:                             "not an ordinary file",
		"testdata/float.tif":             "over 16 bits",
		"testdata/planar-16.tif":         "cannot be read",
		"testdata/planar-grey-alpha.tif": "cannot be read",
	}
	if os.Geteuid() != 0 { // root can read anything
		locked := write(t, dir, "locked.png", fixture("grey.png"))
		must.Get(0, os.Chmod(locked, 0))
		causes[locked] = "no permission"
	}
	for path, cause := range causes {
		wantRefused(t, path, cause)
	}
	if _, err := ReadPicture(filepath.Join(dir, "missing.png")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
}

func TestHugePicturesAreRefusedFromTheHeader(t *testing.T) {
	const side = 10001
	big16, little16 := binary.BigEndian.AppendUint16(nil, side), binary.LittleEndian.AppendUint16(nil, side)
	for name, sides := range map[string]struct {
		after         string
		width, height int // offsets from there
		value         []byte
	}{
		"grey.png":               {"IHDR", 6, 10, big16},
		"same/colour.jpg":        {"\xff\xc0", 7, 5, big16},
		"same/colour.bmp":        {"BM", 18, 22, little16},
		"same/colour-lossy.webp": {"VP8 ", 14, 16, little16},
		"same/colour.tif":        {"\x00\x01\x03\x00\x01\x00\x00\x00", 8, 20, little16},
	} {
		file := fixture(name)
		at := bytes.Index(file, []byte(sides.after))
		copy(file[at+sides.width:], sides.value)
		copy(file[at+sides.height:], sides.value)
		path := write(t, t.TempDir(), filepath.Base(name), file)
		must.Get(0, os.Truncate(path, 2e9)) // sparse, and slow for whoever reads it all
		start := time.Now()
		wantRefused(t, path, "10001x10001 is over the limit of 100 megapixels")
		if took := time.Since(start); took > time.Second {
			t.Errorf("%s took %v", name, took)
		}
	}
}

// The damage is done in a child process, to see all that it prints and how it ends.
func TestDamagedFilesNeitherCrashNorPrint(t *testing.T) {
	const inChild = "CAPTURE_TEST_CHILD"
	if os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		var stdout, stderr bytes.Buffer
		child.Stdout, child.Stderr = &stdout, &stderr
		if err := child.Run(); err != nil || stderr.Len() > 0 || !strings.HasPrefix(stdout.String(), "PASS") {
			t.Fatalf("%v\n%s%s", err, &stdout, &stderr)
		}
		return
	}
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for _, whole := range fixtures("*/*") {
		tries := 30
		if IsVideo(whole) {
			tries = 3
		}
		for range tries {
			file := must.Get(os.ReadFile(whole))
			for range 3 {
				file[random.IntN(len(file))] = byte(random.Uint32())
			}
			path := write(t, dir, filepath.Base(whole), file)
			source, err := Open(t.Context(), path)
			if err != nil {
				wantFault(t, err, path, "")
				continue
			}
			_, _, _ = play(t, source)
		}
	}
}

func BenchmarkReadPicture(b *testing.B) {
	for _, size := range []image.Point{{128, 128}, {640, 480}, {4000, 3000}} {
		// Gradients with a little noise compress about as a photo does.
		random, img := rand.New(rand.NewPCG(1, 2)), image.NewRGBA(image.Rectangle{Max: size})
		for y := range size.Y {
			for x := range size.X {
				noise := random.IntN(16)
				img.SetRGBA(x, y, color.RGBA{uint8(x*240/size.X + noise), uint8(y*240/size.Y + noise), uint8(100 + noise), 255})
			}
		}
		for format, encode := range map[string]func(image.Image) []byte{"jpg": encodeJPEG, "png": encodePNG} {
			name := fmt.Sprintf("%dx%d.%s", size.X, size.Y, format)
			b.Run(name, func(b *testing.B) {
				path := write(b, b.TempDir(), name, encode(img))
				for b.Loop() {
					must.Get(ReadPicture(path))
				}
			})
		}
	}
}
