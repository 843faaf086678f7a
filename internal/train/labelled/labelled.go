// Package labelled reads pictures of a pack's targets, which their folders label.
package labelled

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/text/unicode/norm"

	"example.org/saccade/camera/capture"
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
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		label, dir := Of(entry.Name()), filepath.Join(path, entry.Name())
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || label == Background || Litter(label) || IsPack(dir) {
			continue
		}
		paths, err := picturesIn(dir)
		if err != nil {
			return nil, err
		}
		if len(paths) > 0 && !slices.Contains(labels, label) {
			return nil, fmt.Errorf("%s: the pack has no label %q; it has %s", dir, label, strings.Join(labels, ", "))
		}
		files = append(files, filesOf(paths, label)...)
	}
	if files != nil {
		return files, nil
	}
	paths, err := picturesIn(path)
	if err != nil {
		return nil, err
	}
	return loose(path, paths, labels)
}

func picturesIn(dir string) ([]string, error) {
	paths, err := capture.List(dir)
	return slices.DeleteFunc(paths, capture.IsVideo), err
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
	size := cutout.Rect.Size()
	scaled := func(length int) int {
		return max(int(math.Round(float64(length*side)/float64(max(size.X, size.Y)))), 1)
	}
	picture := image.NewRGBA(image.Rect(0, 0, scaled(size.X), scaled(size.Y)))
	draw.BiLinear.Scale(picture, picture.Rect, cutout, cutout.Rect, draw.Src, nil)
	return picture, nil
}

// Extent returns the box round the pixels that are above some level.
func Extent(picture *image.Gray, level uint8) (box image.Rectangle) {
	for i, v := range picture.Pix {
		if x, y := i%picture.Stride, i/picture.Stride; v > level {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return box
}
