package annotate

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// PagePath is Path for one of the pictures in a file. All but the first have their frame's number in the name.
func PagePath(dir, name string, frame uint64) string {
	if frame > 0 {
		name = fmt.Sprintf("%s.%d", name, frame)
	}
	return Path(dir, name, false)
}

// draft is a hidden file that takes a path's place once it is whole. Its extension
// names the format.
type draft struct{ path, hidden string }

func newDraft(path string) (draft, error) {
	dir := filepath.Dir(path)
	return draft{path, filepath.Join(dir, fmt.Sprintf(".%x%s", rand.Uint64(), filepath.Ext(path)))}, os.MkdirAll(dir, 0o777)
}

func (d draft) finish(err error) error {
	if err == nil {
		err = os.Rename(d.hidden, d.path)
	}
	if err != nil {
		_ = os.Remove(d.hidden) // it may never have been made
		if hidden, ok := errors.AsType[*fs.PathError](err); ok && hidden.Path == d.hidden {
			err = hidden.Err
		}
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
