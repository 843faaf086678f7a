package paper

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"slices"

	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/labelled"
)

// ShowPictures replaces the job's digits with the pictures in a folder's subfolders.
// Each is fitted into a digit's box, in grey on black.
func (j *Job) ShowPictures(ctx context.Context, dir string) error {
	labels := j.Pack.Manifest().Labels
	files, err := labelled.List(dir, labels)
	if err != nil {
		return err
	}
	j.Digits, j.Pictures = make([]mnist.Digit, len(files)), dir
	return parallel.Each(ctx, len(files), func(_, i int) error {
		picture, err := files[i].Read(mnist.Side)
		if err != nil {
			return err
		}
		j.Digits[i] = mnist.Digit{Ink: new([mnist.Side * mnist.Side]byte), Label: slices.Index(labels, files[i].Label)}
		box := j.Digits[i].Picture()
		draw.Draw(box, picture.Rect.Add(box.Rect.Max.Sub(picture.Rect.Max).Div(2)), picture, image.Point{}, draw.Src)
		if slices.Max(box.Pix) == 0 {
			return fmt.Errorf("%s is all black, and the paper's display shows only what is light", files[i].Path)
		}
		return nil
	})
}
