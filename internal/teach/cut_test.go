package teach_test

import (
	"image"
	"path/filepath"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/teach"
)

func TestABoxOfAnyShapeIsCutOrRefused(t *testing.T) {
	for _, c := range []struct {
		frame, box image.Point
		pictures   int
	}{
		{image.Pt(1, 1), image.Pt(1, 1), 0}, {image.Pt(8, 8), image.Pt(8, 9), 0}, {image.Pt(8, 8), image.Pt(8, 8), 2},
		{image.Pt(8, 2000), image.Pt(8, 2000), 2}, {image.Pt(2000, 8), image.Pt(8, 8), 2},
	} {
		dir, frame := t.TempDir(), camera.FromGray(image.NewGray(image.Rectangle{Max: c.frame}))
		err := teach.Cut(dir, &frame, "thing", image.Rectangle{Max: c.box})
		if files, _ := filepath.Glob(dir + "/*/*.png"); len(files) != c.pictures || (err == nil) != (c.pictures > 0) {
			t.Errorf("%v of %v gives %d pictures, %v", c.box, c.frame, len(files), err)
		}
	}
}
