// Package labelled reads pictures of a pack's targets, which their folders label.
package labelled

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/text/unicode/norm"

	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/models"
)

// Background names the subfolder of pictures with no target.
const Background = "_background"

// Of returns the label that a subfolder's name gives, which may be Background. A Mac
// and a PC spell accents differently, and give the same label.
func Of(name string) string {
	if strings.EqualFold(name, Background) {
		return Background
	}
	return norm.NFC.String(name)
}

// Litter reports whether a name is one that systems and archives leave in folders.
func Litter(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}, strings.ToLower(name))
}

// IsPack reports whether a folder is a pack or its checkpoints, which may lie among the labels.
func IsPack(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, models.ManifestFile))
	return err == nil || strings.HasSuffix(dir, ".checkpoints")
}

// Folder is what lies directly in one, litter aside.
type Folder struct {
	Dir, Label string
	Pictures   []string // paths, with frame2 before frame10
	Others     []string // the names of all else
	Err        error    // why it cannot be read
}

// Walk lists a teaching folder and its subfolders but for packs, in the order of their
// names' bytes. A broken link counts as a subfolder that cannot be read.
func Walk(dir string) (top Folder, subfolders []Folder) {
	top = readFolder(dir)
	for _, name := range top.Others {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); (err != nil || info.IsDir()) && !IsPack(path) {
			subfolders = append(subfolders, readFolder(path))
		}
	}
	return top, subfolders
}

func readFolder(dir string) Folder {
	entries, errRead := os.ReadDir(dir)
	paths, errList := capture.List(dir)
	f := Folder{Dir: dir, Label: Of(filepath.Base(dir)), Pictures: slices.DeleteFunc(paths, capture.IsVideo), Err: cmp.Or(errRead, errList)}
	sorted := slices.Sorted(slices.Values(f.Pictures))
	for _, entry := range entries {
		if _, isPicture := slices.BinarySearch(sorted, filepath.Join(dir, entry.Name())); !isPicture && !Litter(entry.Name()) {
			f.Others = append(f.Others, entry.Name())
		}
	}
	return f
}

// File is a picture of one target.
type File struct{ Path, Label string }

// List returns one picture, or those in a folder's subfolders, or failing those its
// own. Each label must be among those given.
func List(path string, labels []string) (files []File, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return loose(filepath.Dir(path), []string{path}, labels)
	}
	top, subfolders := Walk(path)
	for _, s := range subfolders {
		switch {
		case s.Label == Background || errors.Is(s.Err, fs.ErrNotExist):
		case s.Err != nil:
			return nil, s.Err
		case len(s.Pictures) > 0 && !slices.Contains(labels, s.Label):
			return nil, fmt.Errorf("%s: the pack has no label %q; it has %s", s.Dir, s.Label, strings.Join(labels, ", "))
		default:
			files = append(files, filesOf(s.Pictures, s.Label)...)
		}
	}
	if files != nil || top.Err != nil {
		return files, top.Err
	}
	return loose(path, top.Pictures, labels)
}

// loose labels pictures by their folder's name, or as the only label.
func loose(dir string, paths, labels []string) ([]File, error) {
	absolute, err := filepath.Abs(dir)
	switch name := Of(filepath.Base(absolute)); {
	case err != nil:
		return nil, err
	case len(paths) == 0:
		return nil, fmt.Errorf("%s holds no pictures; it needs a subfolder of them for each label", dir)
	case slices.Contains(labels, name):
		return filesOf(paths, name), nil
	case len(labels) == 1:
		return filesOf(paths, labels[0]), nil
	}
	return nil, fmt.Errorf("%s has no label; put it in a folder named after one of the pack's: %s", paths[0], strings.Join(labels, ", "))
}

func filesOf(paths []string, label string) (files []File) {
	for _, path := range paths {
		files = append(files, File{path, label})
	}
	return files
}

// Read returns the picture, resized so that its longer side has so many pixels.
func (f File) Read(side int) (*image.RGBA, error) {
	cutout, err := capture.ReadCutout(f.Path)
	if err != nil {
		return nil, err
	}
	return Fit(cutout, side, Bilinear), nil
}

// Filter is a way of resizing. They give different pixels, on which seeded results depend.
type Filter int

const (
	// Average takes the mean of the pixels under each new one, and never enlarges.
	Average Filter = iota
	// Bilinear also enlarges.
	Bilinear
)

// Fit returns a picture premultiplied, and resized so that its longer side has so many pixels.
func Fit(picture image.Image, side int, filter Filter) *image.RGBA {
	from := picture.Bounds()
	longer := max(from.Dx(), from.Dy())
	size := from.Size().Mul(2 * side).Add(image.Pt(longer, longer)).Div(2 * longer) // rounded
	if filter == Bilinear {
		fitted := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
		draw.BiLinear.Scale(fitted, fitted.Rect, picture, from, draw.Src, nil)
		return fitted
	}
	whole := image.NewRGBA(from.Sub(from.Min))
	draw.Draw(whole, whole.Rect, picture, from.Min, draw.Src)
	if longer <= side {
		return whole
	}
	return opencv.ResizeRGBA(whole, size)
}

// Extent returns the box round the pixels that reach some level.
func Extent(picture *image.Gray, least uint8) (box image.Rectangle) {
	for i, v := range picture.Pix {
		if v >= least {
			x, y := i%picture.Stride, i/picture.Stride
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return box
}
