package annotate

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/native/opencv"
)

// CopyOf returns the kind of an input's annotated copy. It goes by the input's name alone, so that its folder can move.
func CopyOf(input string) output.Kind {
	return output.SealedOf("an annotated copy", filepath.Base(input))
}

// Path returns where in dir the annotated copy of an input goes.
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

// PagePath is Path for one of the pictures in a file, after the first.
func PagePath(dir, name string, frame uint64) string {
	return Path(dir, fmt.Sprintf("%s.%d", name, frame), false)
}

// WritePicture writes an input's picture to a path from Path.
func WritePicture(path, input string, picture *image.RGBA) error {
	return CopyOf(input).WriteWith(path, func(draft string) error { return opencv.WritePicture(draft, picture) })
}
