package teach

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/train/labelled"
)

// Cut adds a frame to a teaching folder: what is in the box as a picture of a label,
// and the rest as background. It replaces no file.
func Cut(dir string, frame *camera.Frame, label string, box image.Rectangle) error {
	const least = 8
	if err := errors.Join(CheckLabel(label), frame.Check()); err != nil {
		return err
	}
	if size := frame.Size(); min(box.Dx(), box.Dy()) < least || !box.In(image.Rectangle{Max: size}) {
		return fmt.Errorf("the box %d,%d,%d,%d must be at least %d px each way, and within the picture of %dx%d",
			box.Min.X, box.Min.Y, box.Dx(), box.Dy(), least, size.X, size.Y)
	}
	picture := frame.RGBA()
	if err := add(filepath.Join(dir, label), picture.SubImage(box)); err != nil {
		return err
	}
	for _, hole := range append(twins(picture, box), box) {
		draw.Draw(picture, hole, image.Transparent, image.Point{}, draw.Src)
	}
	return add(filepath.Join(dir, labelled.Background), picture)
}

// CheckLabel refuses a label that cannot be a subfolder's name.
func CheckLabel(label string) error {
	const longest = 100
	if strings.ContainsAny(label, `/\`) || labelled.Litter(label) || strings.HasSuffix(label, ".checkpoints") || labelled.Of(label) == labelled.Background || len(label) > longest {
		return fmt.Errorf("the label %q cannot name a folder of pictures: use up to %d bytes with no slash and no leading dot", label, longest)
	}
	return printable(label)
}

func add(dir string, picture image.Image) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	path, err := output.New.Vacant(filepath.Join(dir, "frame.png"))
	if err != nil {
		return err
	}
	return output.New.Write(path, func(w io.Writer) error { return png.Encode(w, picture) })
}

// twins returns the places that look much like a box. They are likely more of the same
// thing, which must not be taught as background.
func twins(picture *image.RGBA, box image.Rectangle) (places []image.Rectangle) {
	const side, alike = 32, 0.75
	whole, part := opencv.BGR(picture), opencv.BGR(picture.SubImage(box).(*image.RGBA))
	scaled := func(p image.Point, by float64) image.Point {
		return image.Pt(int(math.Round(by*float64(p.X))), int(math.Round(by*float64(p.Y))))
	}
	template := scaled(box.Size(), min(side/float64(max(box.Dx(), box.Dy())), 1))
	for step := -4; step <= 4; step++ {
		size := scaled(box.Size(), math.Exp2(float64(step)/6))
		shrink := float64(max(template.X, template.Y)) / float64(max(size.X, size.Y))
		scores, grid := opencv.Correlate(whole, scaled(picture.Rect.Size(), shrink), part, template)
		for i, score := range scores {
			place := image.Rectangle{Max: size}.Add(scaled(image.Pt(i%grid.X, i/grid.X), 1/shrink))
			middle := place.Min.Add(size.Div(2))
			if score > alike && !slices.ContainsFunc(places, middle.In) {
				places = append(places, place)
			}
		}
	}
	return places
}
