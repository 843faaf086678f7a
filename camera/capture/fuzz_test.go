package capture

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

// seed adds the fixtures that are videos, or those that are not.
func seed(f *testing.F, videos bool) {
	err := filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "fuzz" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && IsVideo(path) == videos {
			f.Add(must.Get(os.ReadFile(path)))
		}
		return err
	})
	must.Do(f, err)
}

// FuzzPicture checks that OpenCV decodes no more pixels than the header's parser has
// counted, which is what bounds the memory, and that all three readers agree.
func FuzzPicture(f *testing.F) {
	const quick = 1 << 20 // pixels
	seed(f, false)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte) {
		var h header
		format, err := recognise(inMemory(file))
		if err == nil {
			h, _ = format.header(inMemory(file))
		}
		sizedLater := slices.Contains(slices.Collect(maps.Values(heifBrands)), format.name) // by libheif, which has limits of its own
		if checkSize(h.width, h.height) == nil && h.width*h.height > quick {
			return
		}
		path := write(t, dir, "picture", file)
		frame, err := ReadPicture(path)
		if err != nil {
			wantFault(t, err, path, "")
			return
		}
		if err := frame.Check(); err != nil || !sizedLater && frame.Width*frame.Height != h.width*h.height {
			t.Fatalf("a header of %dx%d gave %dx%d, %v", h.width, h.height, frame.Width, frame.Height, err)
		}
		if grey, err := (Opts{Grey: true}).ReadPicture(path); err != nil || grey.Check() != nil || grey.Size() != frame.Size() {
			t.Fatalf("a frame of %v is %v in grey, %v", frame.Size(), grey.Size(), err)
		}
		if cutout, err := ReadCutout(path); err != nil || cutout.Rect.Size() != frame.Size() {
			t.Fatalf("a frame of %v has no such cutout: %v", frame.Size(), err)
		}
	})
}

// FuzzVideo checks that a video gives whole frames, counted from 0, or says why not.
func FuzzVideo(f *testing.F) {
	seed(f, true)
	f.Add([]byte("YUV4MPEG2 W1 H3 F30:1 Cmono\nFRAME\nabcFRAME\nd"))
	f.Add([]byte("\x00\x00\x00\x01ftyp\x7f\xff\xff\xff\xff\xff\xff\xff"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte) {
		const enough = 20 // frames
		path := write(t, dir, "clip.mp4", file)
		v, err := Opts{Grey: len(file)%2 == 0}.Open(t.Context(), path)
		if err != nil {
			wantFault(t, err, path, "")
			return
		}
		defer v.Close()
		for seq := range uint64(enough) {
			frame, err := v.Next(t.Context())
			if bad, ok := errors.AsType[*camera.BadFrameError](err); ok && bad.Seq == seq {
				continue
			}
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				wantFault(t, err, path, "")
				return
			}
			if err := errors.Join(frame.Check(), checkSize(frame.Width, frame.Height)); err != nil || frame.Seq != seq {
				t.Fatalf("frame %d came as %d, %v", seq, frame.Seq, err)
			}
		}
	})
}
