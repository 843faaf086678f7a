package scene

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/native/opencv"
)

// photo is a photograph at ever halved sizes.
type photo []*image.Gray

func readPhoto(path string) (photo, error) {
	const longest = 1600
	frame, err := capture.ReadPicture(path)
	if err != nil {
		return nil, err
	}
	size := frame.Size()
	scale := max(1, float64(max(size.X, size.Y))/longest)
	window := camera.NewWindow(int(float64(max(size.X, size.Y))/scale), false)
	middle := float64(window.Size) / 2 * scale
	window.Read(&frame, camera.Gaze{X: middle, Y: middle, Scale: scale})
	level := newGray(int(float64(size.X)/scale), int(float64(size.Y)/scale))
	for y := range level.Rect.Dy() {
		copy(level.Pix[y*level.Stride:][:level.Stride], window.Planes[0][y*window.Size:])
	}
	levels := photo{level}
	for min(level.Rect.Dx(), level.Rect.Dy()) >= 32 {
		level = opencv.Resize(level, level.Rect.Size().Div(2))
		levels = append(levels, level)
	}
	return levels, nil
}

// widest returns the most that the photograph can shrink and still fill a picture.
func (p photo) widest(size image.Point) float64 {
	return min(float64(p[0].Rect.Dx())/float64(size.X), float64(p[0].Rect.Dy())/float64(size.Y))
}

// anywhere returns a place round which the shrunk photograph fills a picture.
func (p photo) anywhere(d dice, size image.Point, shrink float64) (x, y float64) {
	halfW, halfH := shrink*float64(size.X)/2, shrink*float64(size.Y)/2
	return d.uniform(halfW, float64(p[0].Rect.Dx())-halfW), d.uniform(halfH, float64(p[0].Rect.Dy())-halfH)
}

// show draws the photograph with its point (x, y) in the middle of dst.
func (p photo) show(dst *image.Gray, x, y, shrink, radians float64, mirror bool) {
	level := p[min(max(int(math.Log2(shrink)+0.45), 0), len(p)-1)]
	full, flip := float64(p[0].Rect.Dx())/float64(level.Rect.Dx()), 1.0
	if mirror {
		flip = -1
	}
	draw(dst, level, stretch(full, full, 0).then(move(-x, -y)).then(stretch(flip/shrink, 1/shrink, 0)).
		then(turn(radians)).then(move(float64(dst.Rect.Dx())/2, float64(dst.Rect.Dy())/2)), opaque)
}

// thing is an object cut out of a photograph, with its luma premultiplied.
type thing struct{ luma, alpha *image.Gray }

func readThing(path string) (thing, error) {
	const side = 56
	file, err := os.Open(path)
	if err != nil {
		return thing{}, err
	}
	defer func() { _ = file.Close() }()
	picture, err := png.Decode(file)
	if err != nil {
		return thing{}, fmt.Errorf("%s: %w", path, err)
	}
	size := picture.Bounds().Size()
	t := thing{newGray(size.X, size.Y), newGray(size.X, size.Y)}
	for i := range t.luma.Pix {
		c := picture.At(i%t.luma.Stride, i/t.luma.Stride)
		_, _, _, alpha := c.RGBA()
		t.luma.Pix[i], t.alpha.Pix[i] = color.GrayModel.Convert(c).(color.Gray).Y, uint8(alpha>>8)
	}
	size = size.Mul(side).Div(max(size.X, size.Y)).Add(image.Pt(2, 2))
	return thing{opencv.Resize(t.luma, size), opencv.Resize(t.alpha, size)}, nil
}

// on returns the thing in front of a plain ground.
func (t thing) on(ground int) *image.Gray {
	picture := newGray(t.luma.Rect.Dx(), t.luma.Rect.Dy())
	for i, luma := range t.luma.Pix {
		picture.Pix[i] = uint8(min(int(luma)+ground*int(255-t.alpha.Pix[i])/255, 255))
	}
	return picture
}
