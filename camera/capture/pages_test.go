package capture

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryPageIsAFrame(t *testing.T) {
	for _, path := range []string{"testdata/burst.heic", "testdata/pages.tif", "testdata/pages-big-endian.tif"} { // the TIFFs have a thumbnail too
		frames, bad, end := play(t, must(Open(t.Context(), path)))
		if KindOf(path) != Pages || len(frames) != 2 || bad != nil || !errors.Is(end, io.EOF) {
			t.Fatalf("%s: %d frames, bad ones %v, then %v", path, len(frames), bad, end)
		}
		if difference(t, frames[0], clean("colour.png")) > lossy || difference(t, frames[1], clean("grey.png")) > lossy {
			t.Errorf("%s gives wrong pictures", path)
		}
		wantPicture(t, path, clean("colour.png"), lossy)
	}

	file := fixture("pages.tif")
	path := write(t, t.TempDir(), "cut.tif", file[:len(file)-200])
	frames, bad, _ := play(t, must(Open(t.Context(), path)))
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
	if frames, bad, end := play(t, must(Open(t.Context(), dir))); len(frames) != 2+2*rampFrames+1 || bad != nil || !errors.Is(end, io.EOF) {
		t.Errorf("their folder has %d frames, bad ones %v, then %v", len(frames), bad, end)
	}
}

func TestPicturesThatAreNotReadAreNamed(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"IMG_1.HEIC", "IMG_1.AAE", "IMG_2.DNG", "._IMG_2.DNG"} {
		write(t, dir, name, nil)
	}
	left := LeftOut(dir)
	if listed := must(List(dir)); len(left) != 1 || len(listed) != 1 || !strings.HasSuffix(listed[0], ".HEIC") {
		t.Fatalf("%q are listed, and %v left out", listed, left)
	}
	wantFault(t, left[0], filepath.Join(dir, "IMG_2.DNG"), "not a PNG")

	half := fixture("same/colour-lossy.heic")
	clear(half[len(half)/2:])
	_, err := ReadPicture(write(t, dir, "half.heic", half))
	wantFault(t, err, filepath.Join(dir, "half.heic"), "cut off")

	huge := fixture("same/colour-lossy.avif")
	copy(huge[strings.Index(string(huge), "ispe")+8:], "\x00\x00\x27\x11\x00\x00\x27\x11")
	must(0, os.WriteFile(filepath.Join(dir, "huge.avif"), huge, 0o644))
	_, err = ReadPicture(filepath.Join(dir, "huge.avif"))
	wantFault(t, err, filepath.Join(dir, "huge.avif"), "10001x10001 is over the limit")
}
