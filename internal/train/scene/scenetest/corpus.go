// Package scenetest makes a small corpus for tests, which download nothing.
package scenetest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"os"
	"testing/fstest"

	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/goregular"
)

// Write fills dir with the Go fonts, some words, and pictures of overlapping
// boxes in place of photographs.
func Write(dir string) error {
	files := fstest.MapFS{
		"words.txt":            {Data: []byte("camera lantern quiet market window")},
		"print/go/regular.ttf": {Data: goregular.TTF}, "hand/go/italic.ttf": {Data: goitalic.TTF},
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 12 { // enough names to fall into every part
		files[fmt.Sprintf("photos/%d.png", i)] = boxes(rng, image.Pt(320, 240), 40)
		files[fmt.Sprintf("things/%d.png", i)] = boxes(rng, image.Pt(40, 40), 4)
	}
	return os.CopyFS(dir, files)
}

func boxes(rng *rand.Rand, size image.Point, count int) *fstest.MapFile {
	picture := image.NewGray(image.Rectangle{Max: size})
	for range count {
		box := image.Rect(rng.IntN(size.X), rng.IntN(size.Y), rng.IntN(size.X), rng.IntN(size.Y)).Inset(-size.X / 10)
		draw.Draw(picture, box, image.NewUniform(color.Gray{uint8(rng.IntN(256))}), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // writing to memory cannot fail
	return &fstest.MapFile{Data: file.Bytes()}
}
