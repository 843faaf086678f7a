package teach

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"example.org/saccade/camera"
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
	return add(filepath.Join(dir, Background), picture)
}

// CheckLabel refuses a label that cannot be a subfolder's name.
func CheckLabel(label string) error {
	const longest = 100
	if strings.ContainsAny(label, `/\`) || litter(label) || strings.HasSuffix(label, ".checkpoints") || strings.EqualFold(label, Background) || len(label) > longest {
		return fmt.Errorf("the label %q cannot name a folder of pictures: use up to %d bytes with no slash and no leading dot", label, longest)
	}
	return printable(label)
}

func add(dir string, picture image.Image) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "frame-*.png")
	if err != nil {
		return err
	}
	if err := errors.Join(png.Encode(file, picture), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

func twins(picture *image.RGBA, box image.Rectangle) []image.Rectangle { return nil }
