package annotate

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.org/saccade/internal/opencv"
)

// Path returns where in dir the annotated copy of an input goes. It never has the
// input's own name, so no original is overwritten.
func Path(dir, name string, video bool) string {
	kept := []string{".png", ".jpg", ".jpeg"}
	if video {
		kept = []string{".mp4"}
	}
	// The name may have folders, and must not lead out of dir.
	name = filepath.Join(dir, filepath.Clean("/"+strings.ReplaceAll(name, "../", "up/")))
	if ext := filepath.Ext(name); slices.Contains(kept, strings.ToLower(ext)) {
		return strings.TrimSuffix(name, ext) + ".annotated" + ext
	}
	return name + ".annotated" + kept[0]
}

// draft is a hidden file that takes a path's place once it is whole. OpenCV picks
// the format by its extension.
type draft struct{ path, hidden string }

func newDraft(path string) (draft, error) {
	// Absolute, since FFmpeg takes "take:1/a.mp4" for a URL.
	dir, err := filepath.Abs(filepath.Dir(path))
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	return draft{path, filepath.Join(dir, fmt.Sprintf(".%x%s", rand.Uint64(), filepath.Ext(path)))}, err
}

func (d draft) finish(err error) error {
	if err == nil {
		err = os.Rename(d.hidden, d.path)
	}
	if err != nil {
		_ = os.Remove(d.hidden) // it may never have been made
		return fmt.Errorf("%s: %w; check the folder's permissions and free space", d.path, err)
	}
	return nil
}

// WritePicture writes a picture to a path from Path.
func WritePicture(path string, picture *image.RGBA) error {
	d, err := newDraft(path)
	if err == nil {
		err = opencv.WritePicture(d.hidden, picture)
	}
	return d.finish(err)
}

var errThin = errors.New("a video needs two pixels each way; run without --out")

// Video is an annotated video that is being written.
type Video struct {
	Path      string
	FrameRate float64

	draft  draft
	writer *opencv.VideoWriter
	err    error
}

// Add appends a frame. Close reports any error.
func (v *Video) Add(picture *image.RGBA) {
	if v.writer == nil && min(picture.Rect.Dx(), picture.Rect.Dy()) < 2 {
		v.err = errThin
	}
	if v.writer == nil && v.err == nil {
		if v.draft, v.err = newDraft(v.Path); v.err == nil {
			v.writer, v.err = opencv.CreateVideo(v.draft.hidden, picture.Rect.Size(), v.FrameRate)
		}
	}
	if v.err == nil {
		v.err = v.writer.Write(picture)
	}
}

// Abandon deletes what has been written, and leaves any earlier video at the path.
func (v *Video) Abandon() {
	if v.writer != nil {
		_ = v.writer.Close()
		_ = os.Remove(v.draft.hidden)
	}
	v.writer, v.err = nil, nil
}

// Close puts the video in place, if it has any frames.
func (v *Video) Close() error {
	if v.writer == nil && v.err == nil {
		return nil
	}
	if errors.Is(v.err, errThin) {
		return fmt.Errorf("%s: %w", v.Path, v.err)
	}
	if v.writer != nil {
		v.err = errors.Join(v.err, v.writer.Close())
	}
	// OpenCV says nothing of a full disk, but the file then lacks its index.
	if v.err == nil {
		if written, err := opencv.OpenVideo(v.draft.hidden, time.Minute); err != nil {
			v.err = opencv.ErrNotWritten
		} else {
			v.err = written.Close()
		}
	}
	return v.draft.finish(v.err)
}
