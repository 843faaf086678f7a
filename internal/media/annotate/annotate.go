// Package annotate draws answers onto the pictures and videos that they are about.
package annotate

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
)

var (
	typeface = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(gobold.TTF) })
	green    = image.NewUniform(color.RGBA{40, 230, 90, 255})
)

// Draw returns a frame, upright, with a box and a label on each target that was found.
func Draw(frame *camera.Frame, answers []events.Answer) (*image.RGBA, error) {
	picture := frame.RGBA()
	parsed, err := typeface()
	if err != nil {
		return nil, err
	}
	// Legible when the whole picture is on a screen, and no larger than it needs to be.
	least := max(11, float64(max(picture.Rect.Dx(), picture.Rect.Dy()))/60)
	for _, a := range answers {
		if !a.Found {
			continue
		}
		size, text := max(least, a.Size/6), fmt.Sprintf("%s  %.2f", a.Guess, a.Confidence)
		if a.Width > 0 { // a word needs more room than a digit
			size = least
		}
		if len(answers) > 1 { // neighbours' tags would cover each other
			size, text = min(size, max(a.Size/1.5, 9)), a.Guess
		}
		face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
		if err != nil {
			return nil, err
		}
		across, down := 0.45*a.Size, 0.65*a.Size // leaves room round a digit
		if a.Width > 0 {
			across, down = a.Width/2, a.Size/2
		}
		box, line := image.Rect(int(a.X-across), int(a.Y-down), int(a.X+across), int(a.Y+down)), int(size/8)
		outline(picture, box, line)
		tag(picture, box.Inset(-line), face, text)
	}
	return picture, nil
}

func outline(picture *image.RGBA, box image.Rectangle, width int) {
	outer := box.Inset(-width)
	for _, side := range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, box.Min.Y)}, {image.Pt(outer.Min.X, box.Max.Y), outer.Max},
		{outer.Min, image.Pt(box.Min.X, outer.Max.Y)}, {image.Pt(box.Max.X, outer.Min.Y), outer.Max},
	} {
		draw.Draw(picture, side, green, image.Point{}, draw.Src)
	}
}

// tag writes above a box, as far as the picture's edges allow.
func tag(picture *image.RGBA, box image.Rectangle, face font.Face, text string) {
	height := face.Metrics().Ascent.Ceil()
	size := image.Pt(font.MeasureString(face, text).Ceil()+height/2, height*9/8)
	corner := image.Pt(max(min(box.Min.X, picture.Rect.Dx()-size.X), 0), max(box.Min.Y-size.Y, 0))
	draw.Draw(picture, image.Rectangle{corner, corner.Add(size)}, green, image.Point{}, draw.Src)
	(&font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(corner.X+height/4, corner.Y+height*15/16)}).DrawString(text)
}
