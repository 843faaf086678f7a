package teach

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/train/onnx"
)

func frameOf(t *testing.T, picture image.Image) camera.Frame {
	path := filepath.Join(t.TempDir(), "frame.png")
	must.Do(t, writePNG(path, picture))
	return must.Get(capture.ReadPicture(path))
}

func TestCutLeavesNoTargetInTheBackground(t *testing.T) {
	dir, ball := t.TempDir(), oval(40, 40, red)
	frame := frameOf(t, room(map[image.Point]*image.NRGBA{{60, 60}: ball, {230, 150}: oval(50, 50, red), {150, 200}: oval(70, 12, color.Black)}))
	box := image.Rect(36, 36, 84, 84)
	must.Do(t, errors.Join(Cut(dir, &frame, "ball", box), Cut(dir, &frame, "ball", box)))
	if crops := must.Get(capture.List(filepath.Join(dir, "ball"))); len(crops) != 2 || must.Get(capture.ReadCutout(crops[0])).NRGBAAt(24, 24) != red {
		t.Errorf("the crops are %v", crops)
	}
	background := must.Get(capture.ReadCutout(must.Get(capture.List(filepath.Join(dir, "_background")))[0]))
	for at, want := range map[image.Point]uint8{{60, 60}: 0, {230, 150}: 0, {150, 200}: 255, {150, 60}: 255} {
		if got := background.NRGBAAt(at.X, at.Y).A; got != want {
			t.Errorf("alpha at %v is %d", at, got)
		}
	}
	for _, label := range []string{"", " ", "..", "a/b", "_Background", "a\nb"} {
		if Cut(dir, &frame, label, box) == nil {
			t.Errorf("the label %q is taken", label)
		}
	}
}

// red and green are equally bright, so that only colour tells them apart.
var (
	red   = color.NRGBA{230, 60, 60, 255}
	green = color.NRGBA{20, 170, 40, 255}
)

// oval returns one that fills a transparent picture.
func oval(width, height int, c color.Color) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		if u, v := float64(2*(i%width)+1)/float64(width)-1, float64(2*(i/width)+1)/float64(height)-1; u*u+v*v < 1 {
			picture.Set(i%width, i/width, c)
		}
	}
	return picture
}

// room returns a grey picture of 320x240 with pictures centred on some points.
func room(things map[image.Point]*image.NRGBA) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, 320, 240))
	for i := range 320 * 240 {
		picture.Set(i%320, i/320, color.Gray{uint8(170 + i%320/8 - i/320/6)})
	}
	for at, thing := range things {
		draw.Draw(picture, thing.Rect.Add(at.Sub(thing.Rect.Size().Div(2))), thing, image.Point{}, draw.Over)
	}
	return picture
}

// writePNG saves a picture as a PNG, and makes its folder.
func writePNG(path string, picture image.Image) error {
	var file bytes.Buffer
	return errors.Join(png.Encode(&file, picture), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Bytes(), 0o666))
}

// classifier returns an ONNX model from RGB to the probabilities of green and of red,
// by the mean of those two planes.
func classifier(side int) []byte {
	var g onnx.Graph
	means := g.Op("Flatten", g.Op("GlobalAveragePool", g.Input("picture", 1, 3, side, side)))
	g.Output("scores", g.Op("Softmax", g.Op("MatMul", means, g.Floats([]float32{-20, 20, 20, -20, 0, 0}, 3, 2))), 1, 2)
	return g.Model()
}
