package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

// The videos named ramp have 20 frames of flat grey, frame n at level 20 + 10n.
const rampFrames = 20

var rampSize = image.Pt(48, 32)

func rampFrame(n int) image.Image { return rampFrameOf(rampSize, n) }

func rampFrameOf(size image.Point, n int) image.Image {
	return &image.Gray{Pix: bytes.Repeat([]byte{byte(20 + 10*n)}, size.X*size.Y), Stride: size.X, Rect: image.Rectangle{Max: size}}
}

// rampInput returns ffmpeg's options for reading the ramp at a size, 25 frames a second.
func rampInput(size image.Point) []string {
	const filters = "color=black:%dx%d:r=25:d=0.8,format=gbrp,geq=r=20+10*N:g=20+10*N:b=20+10*N"
	return []string{"-f", "lavfi", "-i", fmt.Sprintf(filters, size.X, size.Y)}
}

// play reads a recording to its end and closes it.
func play(t *testing.T, s *Source) (frames []camera.Frame, bad []*camera.BadFrameError, end error) {
	t.Helper()
	defer s.Close()
	for seq := uint64(0); ; seq++ {
		f, err := s.Next(t.Context())
		if b, ok := errors.AsType[*camera.BadFrameError](err); ok && b.Seq == seq {
			bad = append(bad, b)
			continue
		}
		if err != nil {
			return frames, bad, err
		}
		if f.Seq != seq || !f.Captured.IsZero() || f.Check() != nil || s.Live() {
			t.Fatalf("%s: frame %d has Seq %d, Captured %v, Live %v, %v", s.Name(), seq, f.Seq, f.Captured, s.Live(), f.Check())
		}
		frames = append(frames, f)
	}
}

// wantWhole returns the frames of a recording that must have so many, and no fault.
func wantWhole(t *testing.T, path string, count int) []camera.Frame {
	t.Helper()
	frames, bad, end := play(t, must.Get(Open(t.Context(), path)))
	if len(frames) != count || len(bad) != 0 || !errors.Is(end, io.EOF) {
		t.Fatalf("%s: %d frames, bad ones %v, then %v", path, len(frames), bad, end)
	}
	return frames
}

// wantFirstFrame compares a video's first frame with a picture.
func wantFirstFrame(t *testing.T, path, about string, want image.Image, tolerance float64) {
	t.Helper()
	frames, _, _ := play(t, must.Get(Open(t.Context(), path)))
	if d := difference(t, frames[0], want); d > tolerance {
		t.Errorf("%s differs by %.1f levels", about, d)
	}
}

func wantRamp(t *testing.T, path string, first, count int) {
	t.Helper()
	for i, f := range wantWhole(t, path, count) {
		if d := difference(t, f, rampFrame(first+i)); d > 1 {
			t.Errorf("%s: frame %d differs by %.1f levels", path, i, d)
		}
	}
}

func TestListIsInNaturalOrderWithoutStrays(t *testing.T) {
	dir := t.TempDir()
	want := []string{"9.tif", "clip.MP4", "frame1.png", "Frame2.JPG", "frame003.png", "frame10.png", "frame99999999999999999999.png", "é 1.webp"}
	for _, name := range append([]string{".DS_Store", "._frame1.png", "notes.txt", "Thumbs.db", "png"}, want...) {
		write(t, dir, name, nil)
	}
	must.Get(0, os.Mkdir(filepath.Join(dir, "sub.png"), 0o755))
	must.Get(0, os.Symlink("sub.png", filepath.Join(dir, "folder link.png")))
	must.Get(0, os.Symlink("frame1.png", filepath.Join(dir, "é 2.png")))
	want = append(want, "é 2.png")
	for i := range want {
		want[i] = filepath.Join(dir, want[i])
	}
	if got := must.Get(List(dir)); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAFolderGoesOnAfterADamagedFrame(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "frame1.png", encodePNG(rampFrame(0)))
	damaged := write(t, dir, "frame2.png", fixture("grey.png")[:100])
	write(t, dir, "frame10.png", encodePNG(rampFrame(2)))
	write(t, dir, "all.mp4", fixture("video/ramp.mp4"))
	frames, bad, end := play(t, must.Get(Open(t.Context(), dir)))
	if len(frames) != 2 || len(bad) != 1 || !errors.Is(end, io.EOF) || difference(t, frames[1], rampFrame(2)) != 0 {
		t.Fatalf("%d frames, bad ones %v, then %v", len(frames), bad, end)
	}
	wantFault(t, bad[0], damaged, "cut off")
}

func TestAPictureIsOneFrame(t *testing.T) {
	wantRamp(t, write(t, t.TempDir(), "one.png", encodePNG(rampFrame(3))), 3, 1)
}

func TestHealthyVideosPlayEveryFrame(t *testing.T) {
	for _, path := range fixtures("video/ramp*") {
		wantRamp(t, path, 0, rampFrames)
	}
	wantRamp(t, "testdata/video/trimmed.mp4", 5, rampFrames-5) // declares all 20

	withTrailer := append(fixture("video/ramp.mp4"), "a maker's own trailer"...)
	t.Chdir(t.TempDir())
	wantRamp(t, write(t, ".", "take:1 été 100%.MP4", withTrailer), 0, rampFrames)
}

func TestTurnedVideosComeOutUpright(t *testing.T) {
	for _, path := range fixtures("video/turned-*") {
		wantFirstFrame(t, path, path, clean("colour.png"), lossy)
	}
}

func TestCutOffVideosEndInAnError(t *testing.T) {
	for _, name := range []string{"ramp.mp4", "ramp-index-last.mov", "ramp.avi", "ramp.mkv", "ramp-variable-rate.mkv"} {
		file := fixture("video/" + name)
		for _, n := range []int{100, len(file) / 2, len(file) * 9 / 10} {
			path := write(t, t.TempDir(), name, file[:n])
			source, err := Open(t.Context(), path)
			if err == nil {
				_, _, err = play(t, source)
			}
			wantFault(t, err, path, "cut off")
		}
	}
}

func TestAVideoGoesOnAfterADamagedFrame(t *testing.T) {
	file := fixture("video/ramp.avi")
	jpegs := bytes.SplitAfter(file, []byte("\xff\xd8"))
	clear(jpegs[8][:bytes.Index(jpegs[8], []byte("\xff\xd9"))])
	path := write(t, t.TempDir(), "damaged.avi", file)
	frames, bad, end := play(t, must.Get(Open(t.Context(), path)))
	if len(frames) != rampFrames-1 || len(bad) != 1 || !errors.Is(end, io.EOF) {
		t.Fatalf("%d frames, bad ones %v, then %v", len(frames), bad, end)
	}
	wantFault(t, bad[0], path, "frame 7 is damaged")
}

func TestUnusableSourcesAreExplained(t *testing.T) {
	dir := t.TempDir()
	for source, cause := range map[string]string{
		write(t, dir, "empty.mp4", nil):                       "empty",
		write(t, dir, "page.mp4", []byte("<html>404</html>")): "not a video",
		write(t, dir, "notes.txt", []byte("some notes")):      "not a PNG",
		filepath.Join(dir, "missing.mp4"):                     "no such file",
		dir:                                                   "no frames",
		"/dev/video65535":                                     "no such camera",
		os.DevNull:                                            "not a camera",
		"65535":                                               "camera",
	} {
		_, err := Open(t.Context(), source)
		wantFault(t, err, source, cause)
	}
}

func TestARecordingHonoursItsContextAndClose(t *testing.T) {
	source := must.Get(Open(t.Context(), "testdata/video/ramp.mp4"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := source.Next(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	must.Get(0, errors.Join(source.Close(), source.Close()))
	if _, err := source.Next(t.Context()); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestEveryPageIsAFrame(t *testing.T) {
	for _, path := range []string{"testdata/burst.heic", "testdata/pages.tif", "testdata/pages-big-endian.tif"} { // the TIFFs have a thumbnail too
		frames := wantWhole(t, path, 2)
		if KindOf(path) != Pages || difference(t, frames[0], clean("colour.png")) > lossy || difference(t, frames[1], clean("grey.png")) > lossy {
			t.Errorf("%s is of kind %d, or gives wrong pictures", path, KindOf(path))
		}
		wantPicture(t, path, clean("colour.png"), lossy)
	}

	file := fixture("pages.tif")
	path := write(t, t.TempDir(), "cut.tif", file[:len(file)-200])
	frames, bad, _ := play(t, must.Get(Open(t.Context(), path)))
	if len(frames) != 1 || len(bad) != 1 {
		t.Fatalf("cut off, it has %d frames and bad ones %v", len(frames), bad)
	}
	wantFault(t, bad[0], path, "in frame 1, the TIFF is cut off")
}

func TestAnAnimationIsAVideo(t *testing.T) {
	dir := t.TempDir()
	gif := write(t, dir, "2.gif", encodeRamp(t, rampSize, "-pix_fmt gray -f gif"))
	png := write(t, dir, "3.png", encodeRamp(t, rampSize, "-f apng"))
	for _, path := range []string{gif, png} {
		wantRamp(t, path, 0, rampFrames)
		wantPicture(t, path, rampFrame(0), 1)
	}
	write(t, dir, "1.tif", fixture("pages.tif"))
	write(t, dir, "4.gif", fixture("same/grey.gif"))
	wantWhole(t, dir, 2+2*rampFrames+1)
}

func TestPicturesThatAreNotReadAreNamed(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"IMG_1.HEIC", "IMG_1.AAE", "IMG_2.DNG", "._IMG_2.DNG"} {
		write(t, dir, name, nil)
	}
	left := LeftOut(dir)
	if listed := must.Get(List(dir)); len(left) != 1 || len(listed) != 1 || !strings.HasSuffix(listed[0], ".HEIC") {
		t.Fatalf("%q are listed, and %v left out", listed, left)
	}
	wantFault(t, left[0], filepath.Join(dir, "IMG_2.DNG"), "not a PNG")

	half := fixture("same/colour-lossy.heic")
	clear(half[len(half)/2:])
	wantRefused(t, write(t, dir, "half.heic", half), "cut off")

	huge := fixture("same/colour-lossy.avif")
	copy(huge[strings.Index(string(huge), "ispe")+8:], "\x00\x00\x27\x11\x00\x00\x27\x11")
	wantRefused(t, write(t, dir, "huge.avif", huge), "10001x10001 is over the limit")
}
