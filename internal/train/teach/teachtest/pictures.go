// Package teachtest draws targets and a classifier for tests.
package teachtest

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"

	"example.org/saccade/internal/train/onnx"
)

// Red and Green are equally bright, so that only colour tells them apart.
var (
	Red   = color.NRGBA{230, 60, 60, 255}
	Green = color.NRGBA{20, 170, 40, 255}
)

// Oval returns one that fills a transparent picture.
func Oval(width, height int, c color.Color) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		if u, v := float64(2*(i%width)+1)/float64(width)-1, float64(2*(i/width)+1)/float64(height)-1; u*u+v*v < 1 {
			picture.Set(i%width, i/width, c)
		}
	}
	return picture
}

// Room returns a grey picture of 320x240 with pictures centred on some points.
func Room(things map[image.Point]*image.NRGBA) *image.NRGBA {
	room := image.NewNRGBA(image.Rect(0, 0, 320, 240))
	for i := range 320 * 240 {
		room.Set(i%320, i/320, color.Gray{uint8(170 + i%320/8 - i/320/6)})
	}
	for at, thing := range things {
		draw.Draw(room, thing.Rect.Add(at.Sub(thing.Rect.Size().Div(2))), thing, image.Point{}, draw.Over)
	}
	return room
}

// Write saves a picture as a PNG, and makes its folder.
func Write(path string, picture image.Image) error {
	var file bytes.Buffer
	return errors.Join(png.Encode(&file, picture), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Bytes(), 0o666))
}

// Classifier returns an ONNX model from RGB to the probabilities of green and of red,
// by the mean of those two planes.
func Classifier(side int) []byte {
	var g onnx.Graph
	means := g.Op("Flatten", g.Op("GlobalAveragePool", g.Input("picture", 1, 3, side, side)))
	g.Output("scores", g.Op("Softmax", g.Op("MatMul", means, g.Floats([]float32{-20, 20, 20, -20, 0, 0}, 3, 2))), 1, 2)
	return g.Model()
}
